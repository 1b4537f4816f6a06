import pytest

from eventa_search.captioning.extractive.retelling import retold


@pytest.mark.parametrize(
    ("caption", "fact"),
    [
        (
            "Marta Voss (left) waves as she crosses the line in Port Ellery.",
            "Marta Voss waved as she crossed the line in Port Ellery.",
        ),
        (
            "Supporters carry Voss along the quay in Port Ellery.",
            "Supporters carried Voss along the quay in Port Ellery.",
        ),
        (
            "Ines Calder, right, is greeted by her crew at Cape Marrow.",
            "Ines Calder was greeted by her crew at Cape Marrow.",
        ),
        ("Marta Voss is pictured on the quay in Port Ellery.", None),
        ("Marta Voss waves as she ponders the race in Port Ellery.", None),
        ("The winner's trophy on the quay in Port Ellery.", None),
        ("The Harbour Cup uses a course of 600 miles.", None),
    ],
)
def test_a_caption_is_retold_only_if_all_of_it_can_be(caption, fact):
    assert retold(caption) == fact
