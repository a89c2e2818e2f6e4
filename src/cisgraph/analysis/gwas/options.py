"""The settings of RiVIERA's preparation. This module is light, for the commands' help."""

MIN_N = 10_000
MIN_R2 = 0.6
PRUNING_R2, PRUNING_DISTANCE = 0.6, 100_000
P_SCALES = ("p", "neg-log10", "log10", "ln")
