import pandas as pd
import pytest

import mlexp
from mlexp.errors import MlexpWarning

TABLE = "x,frog,Animal,pet,amphibian\n1.5,1,1,1,1\n2.5,1,1,1,0\n"
NESTED = """<labels>
<label name="animal"><label name="amphibian"><label name="frog"/></label></label>
<label name="pet"><label name="frog"/></label>
</labels>"""
PARENTS = ((2, 3), (), (), (1,))


@pytest.mark.parametrize(
    ("nodes", "row", "parents"),
    [
        ("1,1/1,1/1/4,1/2,2", "1/2", ((), (0,), (1,), (0,), ())),
        ("root/a,root/b,a/c,b/c", "c", ((), (), (0, 1))),
        ("1,2", "2", None),
    ],
)
def test_a_clus_hierarchy_gives_each_labels_parents(nodes, row, parents, read):
    arff = f"@attribute x real\n@attribute class hierarchical {nodes}\n@data\n5,{row}\n"
    assert read("d.arff", arff).parents == parents


def test_a_nested_xml_gives_parents_in_the_order_of_the_columns(save):
    path, xml = save("d.csv", TABLE), save("d.xml", NESTED)
    nested, flat = mlexp.load(path), mlexp.load(path, -4)
    assert (nested.parents, flat.parents, nested.digest) == (PARENTS, None, flat.digest)
    assert mlexp.load(pd.read_csv(path), xml).parents == PARENTS
    assert mlexp.load(path, like=nested).parents == PARENTS


def test_the_only_xml_beside_an_arff_gives_parents(save):
    names, rows = TABLE.split("\n", 1)
    header = "".join(f"@attribute {name} real\n" for name in names.split(","))
    save("other.xml", NESTED)
    assert mlexp.load(save("d.arff", f"{header}@data\n{rows}")).parents == PARENTS


def test_a_dropped_label_passes_its_parents_on(save):
    dataset = mlexp.load(save("d.csv", TABLE), save("d.xml", NESTED), min_positives=2)
    assert (dataset.label_names, dataset.parents) == (["frog", "Animal", "pet"], ((1, 2), (), ()))


def test_labels_nested_in_a_circle_are_flat(save):
    save("d.xml", NESTED.replace('"frog"/>', '"frog"><label name="pet"/></label>'))
    with pytest.warns(MlexpWarning, match="is its own ancestor"):
        assert mlexp.load(save("d.csv", TABLE)).parents is None
