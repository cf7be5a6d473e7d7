"""A long record is set in volumes, which are then joined: Typst needs 90 kB for each part."""

import io
from collections.abc import Callable, Iterator
from typing import Any

PARTS = 1500
"""In a volume, after which the next heading begins another."""

Data = dict[str, Any]
"""A book or a tale, as the templates take it."""


def set_in_volumes(book: Data, set_one: Callable[[Data], bytes]) -> bytes:
    volumes = list(_volumes(book["tales"]))
    if len(volumes) == 1:
        return set_one(book)
    from pypdf import PdfReader, PdfWriter

    whole, contents = PdfWriter(), list[tuple[str, int]]()
    for tales in volumes:
        first = len(whole.pages) + 1
        volume = PdfReader(io.BytesIO(set_one(book | {"tales": tales, "first_page": first})))
        # The headings of a tale that goes on come first, and then one for each that opens.
        headings = [each for each in volume.outline if not isinstance(each, list)]
        opened = [tale["title"] for tale in tales if tale["opens"]]
        for title, heading in zip(opened, headings[len(headings) - len(opened) :], strict=True):
            contents.append((title, first + (volume.get_destination_page_number(heading) or 0)))
        whole.append(volume)
        _free_memory()
    if book["bound"]:
        whole.merge(0, io.BytesIO(set_one(book | {"tales": [], "contents": contents})))
    whole.metadata = volume.metadata
    whole.write(joined := io.BytesIO())
    return joined.getvalue()


def _free_memory() -> None:
    """Typst drops what it has laid out only once ten runs have passed without using it."""
    import typst

    for _ in range(11):
        typst.compile(b"", ignore_system_fonts=True)


def _volumes(tales: list[Data]) -> Iterator[list[Data]]:
    volume, size = list[Data](), 0
    for tale in tales:
        if size >= PARTS:
            yield volume
            volume, size = [], 0
        volume.append(tale | {"parts": []})
        for part in tale["parts"]:
            if size >= PARTS * (1 if part["kind"] in ("Chapter", "Section") else 2):
                volume[-1]["closes"] = False
                yield volume
                volume, size = [tale | {"parts": [], "opens": False}], 0
            volume[-1]["parts"].append(part)
            size += 1
    yield volume
