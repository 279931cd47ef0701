"""What `explain` takes for the reason."""

from musfeat.learning.explain.explanation import explain
from musfeat.tables.table import Column
from tests.learning.samples import blobs, dataset


def test_one_telling_word_is_preferred_to_many_questions_about_noise():
    cells, labels = blobs(16, apart=0)
    cells[:, 0] = [label == "reel" for label in labels]
    columns = [Column("word:sail", attributes={"counts": "word"}), Column("a"), Column("b")]
    assert explain(dataset(cells, labels, columns), 0).tree.column == "word:sail"
