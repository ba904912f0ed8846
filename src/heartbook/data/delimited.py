"""Reading CSV and its kin, and refusing lines whose cells would land in the wrong columns."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import batched, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from heartbook.data.sheet import HEADER_WITHIN, Sheet, check_size, find_header, under_header

_BATCH_CELLS = 100_000

csv.field_size_limit(2**31 - 1)


def read_delimited(path: Path, expected: Collection[str], encoding: str | None) -> Sheet:
    import chardet
    from clevercsv import Sniffer

    content = path.read_bytes()
    encoding = (
        encoding
        or chardet.detect(content, max_bytes=len(content) + 1, prefer_superset=True)["encoding"]
        or "utf-8"
    )

    def lines() -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(content), encoding)

    start = islice((line[:2000].rstrip("\n") + "\n" for line in lines() if line.strip()), 30)
    dialect = Sniffer().sniff("".join(start).replace("\0", ""), delimiters=[",", ";", "\t", "|"])
    delimiter = (dialect and dialect.delimiter) or ","

    def records() -> Any:
        return csv.reader(lines(), delimiter=delimiter, skipinitialspace=True)

    header = find_header(list(islice(records(), HEADER_WITHIN)), expected)
    reader = records()
    names = next(islice(reader, header, None))
    check_size(0, sum(map(bool, names)))
    grid = _grid(_whole_rows(reader, names, delimiter), len(names))
    plain = encoding.lower().startswith("utf-8") or content.isascii()
    return replace(
        under_header(names, grid), delimiter=delimiter, encoding=None if plain else encoding
    )


def _whole_rows(reader: Any, names: Sequence[str], delimiter: str) -> Iterator[list[str]]:
    """The rows under a header, each as wide as it. Only notes at the foot may be narrower."""
    width, named = len(names), max(place for place, name in enumerate(names, 1) if name.strip())
    end, note, folded, swallowing = reader.line_num, None, 0, []
    for row in reader:
        line, end = end + 1, reader.line_num
        if end > line:
            # A cell may hold line breaks, but its lines do not each look like a row.
            folded += 1
            parts = delimiter.join(row).strip("\n").split("\n")
            if all(part.count(delimiter) >= named - 1 for part in parts if part):
                swallowing.append(line)
        if len(row) != width or note:
            filled = [cell for cell in row if cell.strip()]
            if not filled:
                continue
            uneven = f"line {line} has {len(row)} cells under a header of {width}"
            uneven += ", after a quotation mark that it does not close" if end > line else ""
            if len(row) < named and len(filled) == 1 and not re.fullmatch(r"[\d\s.,-]+", filled[0]):
                note = note or uneven
                continue
            if note or len(row) < named or any(cell.strip() for cell in row[width:]):
                raise ValueError(note or uneven)
            row = [*row, *[""] * width][:width]
        yield row
    if len(swallowing) > folded / 2:
        raise ValueError(f"a stray quotation mark on line {swallowing[0]} swallows later lines")


def _grid(rows: Iterator[list[str]], width: int) -> pd.DataFrame:
    batches, count = [], 0
    for batch in batched(filter(any, rows), max(_BATCH_CELLS // width, 100)):
        check_size(count := count + len(batch), 0)
        cells = pa.array(batch, pa.list_(pa.large_string())).flatten()
        batches.append([cells.take(np.arange(place, len(cells), width)) for place in range(width)])
    columns = (
        pa.chunked_array([batch[place] for batch in batches], pa.large_string()).combine_chunks()
        for place in range(width)
    )
    return pd.DataFrame({place: pd.array(cells, dtype=str) for place, cells in enumerate(columns)})
