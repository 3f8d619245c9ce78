"""Cuts a FASTA file into shards of about equal work, and joins their predictions.

Snakemake notes that a job has begun only after it starts, so each output must appear whole or not at all.
"""

import gzip
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path


def records(fasta: Path) -> Iterator[tuple[int, list[str]]]:
    """Yields the number of each record's first line, and its lines."""
    with fasta.open("rb") as file:
        opener = gzip.open if file.read(2) == b"\x1f\x8b" else open
    first, record = 0, list[str]()
    with opener(fasta, "rt", encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(map(str.strip, lines), start=1):
            if line.startswith(">"):
                if record:
                    yield first, record
                first, record = number, [line]
            elif line and not line.startswith((";", "#")):
                if not record:
                    raise ValueError(f"{fasta}, line {number}: expected a FASTA header, which starts with `>`")
                record.append(line)
    if not record:
        raise ValueError(f"{fasta} holds no sequence")
    yield first, record


def batches(fasta: Path, residues: int) -> Iterator[list[str]]:
    """Yields the lines of consecutive records that hold at most `residues` residues, or of one longer record."""
    batch, size, seen = list[str](), 0, set[str]()
    for number, record in records(fasta):
        # betaturn sees one shard at a time, so only this pass can find an id that two shards share.
        name = "".join(record[0][1:].split()[:1])
        if name in seen:
            raise ValueError(f"{fasta}, line {number}: the id {name!r} is used twice; make the ids unique")
        seen.add(name)
        length = sum(map(len, record[1:]))
        if batch and size + length > residues:
            yield batch
            batch, size = [], 0
        batch += record
        size += length
    yield batch


def split(fasta: Path, folder: Path, residues: int) -> None:
    """Writes the shards to `folder`, under names that sort in the input's order."""
    if residues < 1:
        raise ValueError("shard_residues must be at least 1")
    draft = folder.with_name(f".{folder.name}.partial")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    for index, lines in enumerate(batches(fasta, residues)):
        (draft / f"{index:08}.fasta").write_text("\n".join(lines) + "\n", encoding="utf-8")
    draft.replace(folder)


def merge(parts: Iterable[Path], output: Path, file_format: str) -> None:
    """Joins `parts` under one header."""
    draft = output.with_name(f".{output.name}.partial")
    with draft.open("wb") as merged:
        for index, part in enumerate(parts):
            with part.open("rb") as file:
                if index > 0 and file_format != "jsonl":
                    file.readline()
                shutil.copyfileobj(file, merged)
    draft.replace(output)
