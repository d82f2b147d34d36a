"""Who collected and labelled each public dataset."""

from mlexp.core.citation import Citation

_YAHOO = (
    "arts business computers education entertainment health recreation reference science social "
    "society"
)

CITATIONS = {
    "bibtex": Citation(
        ("Katakis, Ioannis", "Tsoumakas, Grigorios", "Vlahavas, Ioannis"),
        2008,
        "Multilabel text classification for automated tag suggestion",
        booktitle="ECML/PKDD 2008 Discovery Challenge",
    ),
    "birds": Citation(
        ("Briggs, Forrest", "others"),
        2013,
        "The 9th annual MLSP competition: New methods for acoustic classification of multiple "
        "simultaneous bird species in a noisy environment",
        booktitle="IEEE International Workshop on Machine Learning for Signal Processing",
    ),
    "cal500": Citation(
        ("Turnbull, Douglas", "Barrington, Luke", "Torres, David", "Lanckriet, Gert"),
        2008,
        "Semantic annotation and retrieval of music and sound effects",
        journal="IEEE Transactions on Audio, Speech and Language Processing",
    ),
    "corel5k": Citation(
        ("Duygulu, Pinar", "Barnard, Kobus", "de Freitas, Nando", "Forsyth, David"),
        2002,
        "Object recognition as machine translation: Learning a lexicon for a fixed image "
        "vocabulary",
        booktitle="European Conference on Computer Vision",
    ),
    "delicious": Citation(
        ("Tsoumakas, Grigorios", "Katakis, Ioannis", "Vlahavas, Ioannis"),
        2008,
        "Effective and efficient multilabel classification in domains with large number of labels",
        booktitle="ECML/PKDD 2008 Workshop on Mining Multidimensional Data",
    ),
    "emotions": Citation(
        ("Trohidis, K.", "Tsoumakas, G.", "Kalliris, G.", "Vlahavas, I."),
        2008,
        "Multilabel classification of music into emotions",
        booktitle="International Conference on Music Information Retrieval",
    ),
    "flags": Citation(
        ("Goncalves, E. C.", "Plastino, Alexandre", "Freitas, Alex A."),
        2013,
        "A genetic algorithm for optimizing the label ordering in multi-label classifier chains",
        booktitle="IEEE International Conference on Tools with Artificial Intelligence",
    ),
    "foodtruck": Citation(
        ("Rivolli, Adriano", "Parker, Larissa C.", "de Carvalho, Andre C. P. L. F."),
        2017,
        "Food truck recommendation using multi-label classification",
        booktitle="Progress in Artificial Intelligence (EPIA 2017)",
    ),
    "genbase": Citation(
        ("Diplaris, Sotiris", "Tsoumakas, Grigorios", "Mitkas, Pericles", "Vlahavas, Ioannis"),
        2005,
        "Protein classification with multiple algorithms",
        booktitle="Panhellenic Conference on Informatics",
    ),
    "medical": Citation(
        ("Pestian, John P.", "others"),
        2007,
        "A shared task involving multi-label classification of clinical free text",
        booktitle="Biological, Translational, and Clinical Language Processing",
    ),
    "scene": Citation(
        ("Boutell, Matthew R.", "Luo, Jiebo", "Shen, Xipeng", "Brown, Christopher M."),
        2004,
        "Learning multi-label scene classification",
        journal="Pattern Recognition",
    ),
    "tmc2007": Citation(
        ("Srivastava, A.", "Zane-Ulman, B."),
        2005,
        "Discovering recurring anomalies in text reports regarding complex space systems",
        booktitle="IEEE Aerospace Conference",
    ),
    "yeast": Citation(
        ("Elisseeff, Andre", "Weston, Jason"),
        2001,
        "A kernel method for multi-labelled classification",
        booktitle="Advances in Neural Information Processing Systems",
    ),
    "20ng": Citation(
        ("Lang, Ken",),
        1995,
        "NewsWeeder: Learning to filter netnews",
        booktitle="International Conference on Machine Learning",
    ),
    "rcv1s1": Citation(
        ("Lewis", "Yang", "Rose", "Li"),
        2004,
        "RCV1: A new benchmark collection for text categorization research",
        journal="Journal of Machine Learning Research",
    ),
    "corel16k1": Citation(
        ("Barnard", "Duygulu", "Forsyth", "de Freitas", "Blei", "Jordan"),
        2003,
        "Matching words and pictures",
        journal="Journal of Machine Learning Research",
    ),
    "chd49": Citation(
        ("Shao", "Li", "Liu", "Wang"),
        2013,
        "Symptom selection for multi-label data of inquiry diagnosis in traditional Chinese "
        "medicine",
        journal="Science China Information Sciences",
    ),
    "water_quality": Citation(
        ("Blockeel", "Džeroski", "Grbović"),
        1999,
        "Simultaneous prediction of multiple chemical parameters of river water quality with TILDE",
        booktitle="European Conference on Principles of Data Mining and Knowledge Discovery",
    ),
    "imclef07a": Citation(
        ("Dimitrovski", "Kocev", "Loskovska", "Džeroski"),
        2011,
        "Hierarchical annotation of medical images",
        journal="Pattern Recognition",
    ),
    "goemotions": Citation(
        ("Demszky", "others"),
        2020,
        "GoEmotions: A dataset of fine-grained emotions",
        booktitle="Annual Meeting of the Association for Computational Linguistics",
    ),
    **dict.fromkeys(
        ("yeast_bp", "yeast_cc"),
        Citation(
            ("Yu", "Chen", "Domeniconi", "Wang", "Li", "Zhang", "Wu"),
            2018,
            "Feature-induced partial multi-label learning",
            booktitle="IEEE International Conference on Data Mining",
        ),
    ),
    **dict.fromkeys(
        _YAHOO.split(),
        Citation(
            ("Ueda, N.", "Saito, K."),
            2002,
            "Parametric mixture models for multi-labeled text",
            booktitle="Advances in Neural Information Processing Systems",
        ),
    ),
}
_CREDITS = {
    "enron": "UC Berkeley Enron Email Analysis Project",
    "flags": "UCI repository; {}",
    "20ng": "{}, in the multi-label form of Read 2010",
    **dict.fromkeys(("imdb", "languagelog", "slashdot"), "Read 2010"),
    "rcv1s1": "{}, in the form with its 944 commonest words",
    **{f"{kind}_pseaac": "Xu, Liu, Yin and Sun 2016" for kind in ("gpositive", "plant", "virus")},
    **dict.fromkeys(
        ("cellcycle_fun", "derisi_fun", "eisen_fun", "spo_fun", "cellcycle_go", "eisen_go"),
        "Clare 2003; Vens, Struyf, Schietgat, Džeroski and Blockeel 2008",
    ),
    "goemotions": "{}, under the Apache License 2.0",
    "tmc2007": "{}, in the form with 500 features",
    **dict.fromkeys(_YAHOO.split(), "{}, in the form of Zhang and Zhou 2007"),
}


def credit(name: str) -> str:
    if name not in CITATIONS:
        return _CREDITS[name]
    *leading, last = (author.split(",")[0] for author in CITATIONS[name].authors)
    ending = " et al." if last == "others" else f" and {last}"
    authors = ", ".join(leading) + ending if leading else last
    return _CREDITS.get(name, "{}").format(f"{authors} {CITATIONS[name].year}")
