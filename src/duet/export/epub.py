"""An EPUB 3 book: a title page, then a chapter for each day or scene."""

import io
import uuid
import zipfile
from datetime import UTC, datetime

from duet.export import html
from duet.export.parts import Chapter, Part
from duet.export.styles import parts_of
from duet.story.story import Story


def render(story: Story, style: str) -> bytes:
    parts = parts_of(story, style)
    about = html.about(story, style, parts)
    pages, titles = {}, {}
    for number, (title, held) in enumerate(_chapters(about["matter"].title, parts)):
        name = f"chapter-{number}.xhtml"
        pages[name] = html.fill("chapter.xhtml", title=title, parts=held, first=not number, **about)
        titles[name] = title
    package = html.fill(
        "package.opf",
        drawn={name: b"<svg" in page for name, page in pages.items()},
        identifier=uuid.uuid5(uuid.NAMESPACE_OID, b"".join(pages.values()).decode()).urn,
        modified=datetime.fromtimestamp(story.path.stat().st_mtime, UTC),
        **about,
    )
    return _zipped(
        {
            "mimetype": b"application/epub+zip",
            "META-INF/container.xml": html.fill("container.xml"),
            "book/package.opf": package,
            "book/contents.xhtml": html.fill("contents.xhtml", titles=titles, **about),
            "book/parts.css": html.stylesheet("parts.css").encode(),
            **{f"book/{name}": page for name, page in pages.items()},
        }
    )


def _chapters(title: str, parts: list[Part]) -> list[tuple[str, list[Part]]]:
    chapters: list[tuple[str, list[Part]]] = [(title, [])]
    for part in parts:
        if isinstance(part, Chapter):
            chapters.append((part.text.strip() or title, []))
        chapters[-1][1].append(part)
    return chapters


def _zipped(files: dict[str, bytes]) -> bytes:
    book = io.BytesIO()
    with zipfile.ZipFile(book, "w") as archive:
        for name, content in files.items():
            # Readers know a book by its first entry, which must not be compressed.
            packing = zipfile.ZIP_STORED if name == "mimetype" else zipfile.ZIP_DEFLATED
            entry = zipfile.ZipInfo(name)  # Undated, so that the same story gives the same bytes.
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content, packing)
    return book.getvalue()
