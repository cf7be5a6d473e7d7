"""One web page that needs no other file, and runs no script."""

from duet.export import html
from duet.export.styles import parts_of
from duet.story.story import Story


def render(story: Story, style: str) -> bytes:
    parts = parts_of(story, style)
    return html.fill("page.html", parts=parts, **html.about(story, style, parts))
