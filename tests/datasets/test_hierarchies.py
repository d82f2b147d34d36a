import pandas as pd
import pytest

import mlexp
from mlexp.errors import DataError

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
    assert (nested.parents, flat.parents) == (PARENTS, None)
    assert (nested.Y[1].tolist(), flat.Y[1].tolist()) == ([1, 1, 1, 1], [1, 1, 1, 0])
    assert mlexp.load(path, hierarchy=False).digest == flat.digest
    assert mlexp.load(pd.read_csv(path), xml).parents == PARENTS
    assert mlexp.load(path, like=nested).parents == PARENTS


def test_the_only_xml_beside_an_arff_gives_parents(save):
    names, rows = TABLE.split("\n", 1)
    header = "".join(f"@attribute {name} real\n" for name in names.split(","))
    save("other.xml", NESTED)
    assert mlexp.load(save("d.arff", f"{header}@data\n{rows}")).parents == PARENTS


def test_a_label_is_rare_only_if_it_is_with_its_descendants_rows(save):
    path = save("d.csv", "x,tags\n1,a/b\n2,a/c\n3,a/c|d\n")
    dataset = mlexp.load(path, "tags", hierarchy="/", min_positives=2)
    assert (dataset.label_names, dataset.parents) == (["a", "a/c"], ((), (0,)))


def test_a_cycle_is_refused(save):
    save("d.xml", NESTED.replace('"frog"/>', '"frog"><label name="pet"/></label>'))
    with pytest.raises(DataError, match=r"d.csv: .*cycle.*'frog' > 'pet' > 'frog'"):
        mlexp.load(save("d.csv", TABLE))
    arff = "@attribute x real\n@attribute c hierarchical root/a,a/b,b/a\n@data\n5,b\n"
    with pytest.raises(DataError, match="cycle"):
        mlexp.load(save("e.arff", arff))


def test_the_top_terms_of_the_gene_ontology_are_no_labels(read):
    nodes = "root/GO0003674,GO0003674/GO1,GO1/GO2"
    found = read("d.arff", f"@attribute x real\n@attribute c hierarchical {nodes}\n@data\n5,GO2\n")
    assert (found.label_names, found.parents) == (["GO1", "GO2"], ((), (0,)))


def sets_of(dataset):
    return [{dataset.label_names[j] for j in row.nonzero()[0]} for row in dataset.Y]


@pytest.mark.parametrize("step", ["/", " > ", "::"])
def test_tags_that_are_paths_bring_their_ancestors(step, save):
    cells = ["pets/big dogs", "pets", "big dogs", "wild/cats/lynx", "pets/big dogs"]
    path = save("d.csv", "x,tags\n" + "".join(f"1.5,{c.replace('/', step)}\n" for c in cells))
    dataset = mlexp.load(path, "tags", hierarchy=step.strip())
    expected = [{"pets", "pets/big dogs"}, {"pets"}, {"big dogs"}]
    expected += [{"wild", "wild/cats", "wild/cats/lynx"}, {"pets", "pets/big dogs"}]
    assert sets_of(dataset) == [{name.replace("/", step) for name in row} for row in expected]
    assert dataset.parents == ((), (), (1,), (), (3,), (4,))
    assert sets_of(mlexp.load(path, like=dataset)) == sets_of(dataset)


@pytest.mark.parametrize(
    "parents",
    [
        "frog,amphibian\nnewt,amphibian\nfrog,pet\npet,\ntoad,amphibian\n",
        "Our labels\n\nChild;Parent\nFrog;Amphibian\nNewt; amphibian\n\nFROG;pet\npet;root\n",
        "parent\tchild\namphibian\tfrog\namphibian\tnewt\npet\tfrog\n\tpet\n",
    ],
)
def test_a_file_of_parents_adds_the_labels_that_no_column_has(parents, save):
    path = save("d.csv", "x,frog,newt\n1.5,1,0\n2.5,0,?\n3.5,0,0\n")
    dataset = mlexp.load(path, -2, hierarchy=save("parents.csv", parents), unknown="skip")
    assert [name.lower() for name in dataset.label_names] == ["frog", "newt", "amphibian", "pet"]
    assert dataset.parents == ((2, 3), (2,), (), ())
    for read in (dataset, mlexp.load(path, like=dataset, unknown="skip")):
        assert read.Y.tolist() == [[1, 0, 1, 1], [0, 0, 0, 0], [0, 0, 0, 0]]
        assert read.known[1].tolist() == [True, False, False, True]


@pytest.mark.parametrize(
    ("parents", "message"),
    [
        ("newt,\nfrog,nwet\n", r"parents.csv:2: the parent 'nwet' is unknown.*mean 'newt'"),
        ("frog,zebra\n", "'zebra' is unknown"),
        ("frog,newt\nnewt,frog\n", "parents.csv: the hierarchy has a cycle"),
        ("a,b\nb,\n", "names none of the labels"),
        ("frog,newt,pond\nnewt,,\n", r"parents.csv:1: has 3 cells"),
    ],
)
def test_a_faulty_file_of_parents_is_refused(parents, message, save):
    with pytest.raises(DataError, match=message):
        mlexp.load(
            save("d.csv", "x,frog,newt\n1,1,0\n"), -2, hierarchy=save("parents.csv", parents)
        )
