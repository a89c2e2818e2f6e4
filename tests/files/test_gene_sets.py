import pytest

from cisgraph import InputError
from cisgraph.loader.files.gene_sets import read_gene_sets
from cisgraph.loader.files.sources import read_source
from cisgraph.names import GeneNames
from cisgraph.tally import Tally

CLEAN = "DNA repair\tR-1\tA\tB\tC\nGrowth\t\tB\tD\n"


def sets(path):
    return read_gene_sets(read_source(path), GeneNames("ABCD"), Tally())


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        "Sets of 2024\n# a comment\n" + CLEAN + CLEAN,
        '"DNA repair",R-1,a,B,C\nGrowth,,B,D,\n,,,,\n',
        CLEAN.replace("R-1", '"mends\nbreaks"'),
        CLEAN.replace("R-1", '5" ends'),
    ],
)
def test_a_gmt_file_as_people_save_it(write, text):
    assert sets(write("a.gmt", text)) == {"DNA repair": {*"ABC"}, "Growth": {*"BD"}}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a GMT file"),
        (CLEAN.replace("\t", " "), "not a GMT file"),
        (CLEAN + "Growth\tx\tA\n", "two different sets named 'Growth'"),
        (CLEAN.replace("DNA repair", '"DNA\nrepair"'), "cannot be a name"),
        (CLEAN.replace("R-1", '"R-1'), "quotation mark is not closed"),
        ("Growth\tx\t17\t18\n", "--names"),
    ],
)
def test_another_file_is_refused(write, text, cause):
    with pytest.raises(InputError, match=cause):
        sets(write("a.gmt", text))
