"""Trials gathered into a table, a CSV file and a contact sheet."""

import csv
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import numpy as np
from PIL import Image

from inpaint.evaluation.trials import Trial
from inpaint.files import written_whole

_SHEET_COLUMNS = 8
_TILE_PX = 256


class Results:
    def __init__(self) -> None:
        self._rows: list[tuple[str, str, str, dict[str, float]]] = []
        self._samples: dict[str, list[np.ndarray]] = defaultdict(list)
        self._photos: dict[str, int] = {}

    def add(self, trial: Trial, scores: dict[str, float]) -> None:
        self._rows.append((trial.photo, trial.kind, f"{10 * trial.band}-{10 * trial.band + 10}%", scores))
        position = self._photos.setdefault(trial.photo, len(self._photos))
        if position < _SHEET_COLUMNS and trial.band == position % 5:
            pictures = np.where(trial.hole[..., None], 255, trial.truth), trial.fill, trial.truth
            column = Image.fromarray(np.vstack(pictures)).resize((_TILE_PX, 3 * _TILE_PX))
            self._samples[trial.kind].append(np.asarray(column))

    def table(self) -> str:
        """Markdown: the means by kind of hole and share, and over all."""
        groups = defaultdict(list)
        for _, kind, share, scores in self._rows:
            groups[kind, share].append(scores)
        groups["all", "all"] = [scores for *_, scores in self._rows]
        names = list(self._rows[0][3])
        lines = [["Holes", "Share", *names], ["---"] * (2 + len(names))]
        for labels, group in groups.items():
            means = {name: fmean(scores[name] for scores in group) for name in names}
            lines.append(
                [*labels, *(f"{mean:.{2 if 'PSNR' in name else 4}f}" for name, mean in means.items())]
            )
        return "".join(f"| {' | '.join(line)} |\n" for line in lines)

    def write(self, folder: Path) -> None:
        with written_whole(folder / "table.md") as draft:
            draft.write_text(self.table(), encoding="utf-8")
        with (
            written_whole(folder / "scores.csv") as draft,
            draft.open("w", encoding="utf-8", newline="") as file,
        ):
            writer = csv.writer(file)
            writer.writerow(["photo", "holes", "share", *self._rows[0][3]])
            # The leading ./ keeps a spreadsheet from reading a file name as a formula.
            writer.writerows(
                [f"./{photo}", kind, share, *scores.values()] for photo, kind, share, scores in self._rows
            )
        with written_whole(folder / "contact-sheet.png") as draft:
            Image.fromarray(np.vstack([np.hstack(columns) for columns in self._samples.values()])).save(
                draft, "png"
            )
