"""An EPUB 3 book: a cover, a title page, a file for each chapter, and the colophon."""

import io
import uuid
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from duet.export import html, language
from duet.export.book import Book, Tale
from duet.export.cover import cover_of
from duet.export.parts import Chapter, Part


@dataclass(slots=True)
class _Entry:
    """A line of the contents."""

    file: str
    title: str
    under: list["_Entry"] = field(default_factory=list)


def render(book: Book) -> bytes:
    about = html.about(book)
    pages = {"cover.xhtml": html.fill("cover.xhtml", **about)}
    contents: list[_Entry] = []

    def add(entries: list[_Entry], template: str, name: str, title: str, **values: object) -> None:
        pages[f"{name}.xhtml"] = html.fill(f"{template}.xhtml", title=title, **about, **values)
        entries.append(_Entry(f"{name}.xhtml", title))

    if book.bound:
        add(contents, "title", "title", book.title)
    for tale in book.tales:
        for at, (title, parts) in enumerate(_chapters(tale)):
            entries = contents[-1].under if at and book.bound else contents
            add(entries, "chapter", f"chapter-{len(pages)}", title, tale=tale, parts=parts, at=at)
    if book.characters:
        add(contents, "characters", "characters", "Characters")
    if book.style == "story":
        add(contents, "colophon", "colophon", "Colophon")
    package = html.fill(
        "package.opf",
        drawn={name: b"<svg" in page for name, page in pages.items()},
        identifier=uuid.uuid5(uuid.NAMESPACE_OID, b"".join(pages.values()).decode()).urn,
        modified=max(tale.changed for tale in book.tales),
        right_to_left=language.runs_right_to_left(book.language),
        **about,
    )
    cover = html.fill("cover.svg", cover=cover_of(book), **about)
    return _zipped(
        {
            "mimetype": b"application/epub+zip",
            "META-INF/container.xml": html.fill("container.xml"),
            "book/package.opf": package,
            "book/contents.xhtml": html.fill("contents.xhtml", contents=contents, **about),
            "book/cover.svg": cover,
            "book/cover.png": _picture(cover),
            "book/parts.css": html.stylesheet("parts.css").encode(),
            **{f"book/{name}": page for name, page in pages.items()},
        }
    )


@lru_cache(maxsize=1)
def _picture(svg: bytes) -> bytes:
    """Shops and shelves take no SVG. The first page keeps it, as a reader may have more fonts."""
    import resvg_py

    return resvg_py.svg_to_bytes(svg.decode(), width=1600)


def _chapters(tale: Tale) -> Iterator[tuple[str, list[Part]]]:
    title, held = tale.heading, list[Part]()
    for part in tale.parts:
        if isinstance(part, Chapter):
            yield title, held
            title, held = part.heading.strip() or tale.title, []
        held.append(part)
    yield title, held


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
