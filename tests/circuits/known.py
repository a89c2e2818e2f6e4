"""The weights that the authors' tests expect of their toy circuit."""

from collections import Counter

PROMOTER_ROUTES = {
    "s1": {("tf2", "g1"): 0.0444, ("tf3", "g1"): 0.2, ("tf4", "g1"): 0.21},
    "s2": {("tf2", "g1"): 0.0888, ("tf3", "g1"): 0.2, ("tf4", "g2"): 0.4},
    "s3": {("tf3", "g1"): 0.06, ("tf4", "g1"): 0.07, ("tf4", "g2"): 0.48},
}
ENHANCER_ROUTES = {
    "s1": {("tf2", "g1"): 0.08622204},
    "s2": {("tf1", "g1"): 0.02683282, ("tf2", "g1"): 0.05366563},
    "s3": {("tf1", "g1"): 0.01131371, ("tf2", "g1"): 0.02910326, ("tf2", "g2"): 0.01425763},
}


def toy_weights(*samples):
    """As one tissue: the best promoter route plus the best enhancer route."""
    promoter, enhancer = Counter(), Counter()
    for sample in samples:
        promoter |= PROMOTER_ROUTES[sample]
        enhancer |= ENHANCER_ROUTES[sample]
    return dict(promoter + enhancer)


def weights_of(network):
    return {(tf, gene): weight for tf, gene, weight in network.edges().to_numpy()}
