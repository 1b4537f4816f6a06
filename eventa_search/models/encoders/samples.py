"""Inputs that find a model's large channels, and others that check its conversion.

The texts are invented, and the photos ship inside scikit-image.
"""

from importlib.resources import files

from PIL import Image

from eventa_search.imaging.decode import open_photo

FITTING_PHOTOS = ("astronaut.png", "coffee.png", "page.png", "rocket.jpg")
CHECKING_PHOTOS = ("camera.png", "chelsea.png", "coins.png", "motorcycle_left.png")

FITTING = (
    "Rescue teams searched the flooded valley through the night after the dam gave way on 14 March "
    "2019. Officials said that 3,200 homes had lost power, and that the main road would stay shut "
    'until Friday. "We have never seen water rise so fast," the mayor told reporters.',
    "The striker scored twice in the last ten minutes as the visitors came from behind to win 3-2, "
    "a result that lifts them to fourth in the league. Her coach, who was sent off in the first "
    "half, watched from the stands and praised the defence afterwards.",
    "Shares fell 4.7% when the bank cut its forecast; analysts blamed inflation, weak exports and "
    "a $2bn fine. Is a recession coming? The finance minister doesn't think so (yet).",
    "A woman in a red coat holds an umbrella beside a stone fountain, with pigeons at her feet.",
    "Die Regierung kündigte Neuwahlen an. El festival abrió ayer. 政府は新しい計画を発表した。",
    "volcano",
)

CHECKING = (
    "Nurses marched on parliament to demand higher pay, carrying banners and blowing whistles. The "
    "union says that one post in eight is empty, while the health secretary calls the offer final.",
    "Astronomers have photographed a comet that last passed the Sun 50,000 years ago. Its green "
    "glow comes from carbon, and it should be visible with binoculars until early February.",
    "The jury found the former director guilty of fraud on all six counts. He showed no emotion as "
    "the verdict was read, and his lawyer said that he would appeal before sentencing in June.",
    "The singer, wearing a silver gown, accepts the award for best album on a stage lit in blue.",
    "Farmers harvest grapes by hand on a terraced hillside at dawn.",
    "Who won the 2016 marathon in Berlin?",
    "Les pompiers ont maîtrisé l'incendie près de Marseille. Поезд прибыл с опозданием.",
    "ceasefire talks",
)

# A claim for each text, and a last one for the checking texts run together.
FITTING_CLAIMS = (
    "A dam failed in March 2019.",
    "The visitors lost the match.",
    "The bank's chief executive resigned on Monday after a meeting in Frankfurt.",
    "A woman stands near a fountain.",
    "The government refused to call an election.",
    "A crowd watches a parade.",
)
CHECKING_CLAIMS = (
    "Nurses held a protest.",
    "The comet passes the Sun every year.",
    "The director was acquitted.",
    "The singer was born in Lagos.",
    "People are picking fruit.",
    "The marathon was run in the rain.",
    "A fire burned near Marseille.",
    "The talks were held in Geneva.",
    "Nurses are content with their pay.",
)


def photos(names: tuple[str, ...]) -> list[Image.Image]:
    return [open_photo(files("skimage").joinpath("data", name).read_bytes()) for name in names]
