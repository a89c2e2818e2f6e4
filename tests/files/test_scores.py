import pytest
from scipy import stats

from cisgraph import InputError
from cisgraph.names import GeneNames

from . import read


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("A\t0.01\nB\t1\n", {}, {"A": 2, "B": 0}),
        ("gene,p\nA,1e-400\nB,1e-5000\nC,0\n", {}, {"A": 400, "B": 5000, "C": 5000}),
        ("gene,p\nA,0\nB,0.1\n", {}, {"A": 324, "B": 1}),
        ("gene,p,log10p\nA,0,512.5\nB,0.1,1\n", {}, {"A": 512.5, "B": 1}),
        ("GENE ZSTAT P\nA 30 0\n", {}, {"A": -stats.norm.logsf(30) / 2.302585093}),
        ("gene,neg_log10_p\nA,7.5\n", {}, {"A": 7.5}),
        ("gene,p\nA,7.5\n", {"p_scale": "neg-log10"}, {"A": 7.5}),
        ("x,who,y\n1,A,0.1\n", {"gene_column": "who", "p_column": "3"}, {"A": 1}),
        ("gene,p\nA,0.1\nA,0.001\nB,NA\n,0.5\n", {}, {"A": 3}),
        (
            "gene_symbol\tpvalue\tStatus\nA\t1\tDAVIES_FAIL_FAREBROTHER_FAIL\n"
            "B\t1E-12\tDAVIES_LOWPRECISION_FAREBROTHER_FAIL\nC\t0.1\tNOT_RUN\n",
            {},
            {"B": 12, "C": 1},
        ),
    ],
)
def test_scores_are_read_as_logarithms(write, text, options, expected):
    found = read.scores(write("scores.txt", text), **options)["neg_log10_p"]
    assert found.to_dict() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("gene,p\nA,0.5\nB,7.5\n", "line 3: '7.5' .* --p-scale neg-log10"),
        ("gene,p\nA,-0.5\n", "not a p-value"),
        ("gene,beta,se\nA,0.5,0.1\n", "which column holds the p-values.*--p-column"),
        ("gene,p,P\nA,0.5,0.1\n", "two columns named"),
        ("gene,p\n7157,0.5\n", "ids such as 7157.*--names"),
        ("gene,p\nOTHER,0.5\n", "none of its names"),
        ("gene,p\nA,NA\n", "no row with both"),
    ],
)
def test_what_cannot_be_trusted_is_refused(write, text, cause):
    with pytest.raises(InputError, match=cause):
        read.scores(write("scores.txt", text), GeneNames(["A", "B"]))
