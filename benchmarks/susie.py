"""susieR's answers and times, where R has it."""

import shutil
import subprocess
from dataclasses import dataclass

import numpy as np

from .measure import scratch

SCRIPT = """
suppressMessages(library(susieR))
folder <- commandArgs(TRUE)[1]
input <- file(file.path(folder, "loci"), "rb"); output <- file(file.path(folder, "fits"), "wb")
while (length(m <- readBin(input, "double")) == 1) {
    z <- readBin(input, "double", m); ld <- matrix(readBin(input, "double", m * m), m)
    time <- system.time(fit <- suppressWarnings(suppressMessages(
        susie_rss(z, ld, L = 10, coverage = as.numeric(commandArgs(TRUE)[2])))), FALSE)
    sets <- numeric(m)
    for (number in seq_along(fit$sets$cs)) sets[fit$sets$cs[[number]]] <- number
    writeBin(c(time[[1]] + time[[2]], fit$pip, sets), output)
}
close(output)
"""


@dataclass
class Fit:
    """`sets` has each variant's credible set, or 0."""

    cpu: float
    pip: np.ndarray
    sets: np.ndarray


def is_installed():
    check = ["Rscript", "-e", "library(susieR)"]
    return (
        bool(shutil.which("Rscript")) and not subprocess.run(check, capture_output=True).returncode
    )


def fits(loci, coverage=0.95):
    """For pairs of z and LD, with its defaults and on one thread."""
    sizes = []
    with scratch() as folder:
        with (folder / "loci").open("wb") as file:
            for z, ld in loci:
                sizes.append(len(z))
                matrix = ((ld.astype(float) + ld.T) / 2).clip(-1, 1)
                np.fill_diagonal(matrix, 1)
                np.concatenate([[len(z)], z, matrix.ravel()]).tofile(file)
        (folder / "fit.R").write_text(SCRIPT)
        command = ["env", "OPENBLAS_NUM_THREADS=1", "Rscript", folder / "fit.R", folder]
        subprocess.run([*command, str(coverage)], check=True)
        parts = np.split(np.fromfile(folder / "fits"), np.cumsum(2 * np.array(sizes) + 1)[:-1])
    return [Fit(part[0], *part[1:].reshape(2, -1)) for part in parts]
