"""Pictures that share a template. Each function draws a different picture for each number."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from tests.support.samples.tracing import photo, with_banner

MESSAGES = [
    ("The bridge on Mill Road will stay closed", "until engineers finish their checks."),
    ("Free concerts return to the park in June,", "with food stalls open every evening."),
    ("The bridge on Mill Road will stay open", "until engineers finish their checks."),
    ("The bridge on Mill Road will stay closed",),
    (),
]
SKIES = [
    ((40, 100, 200), (175, 210, 245)),
    ((70, 40, 110), (255, 150, 60)),
    ((120, 125, 135), (205, 205, 210)),
]


def write(image, corner, text, size, colour="black"):
    ImageDraw.Draw(image).text(corner, text, colour, ImageFont.load_default(size))
    return image


def post(number, paper="white", ink="black"):
    image = Image.new("RGB", (600, 300), paper)
    draw = ImageDraw.Draw(image)
    avatar = Image.new("L", (64, 64))
    ImageDraw.Draw(avatar).ellipse((0, 0, 63, 63), 255)
    image.paste(photo("rocket").resize((64, 64)), (20, 20), avatar)
    write(image, (98, 24), "Riverside Town Council", 22, ink)
    write(image, (98, 54), "@riverside_council", 18, "grey")
    for line, text in enumerate(MESSAGES[number]):
        write(image, (20, 110 + 36 * line), text, 24, ink)
    write(image, (20, 200), "9:41 AM - 3 May 2024 - 12.4K Views", 16, "grey")
    draw.line((20, 232, 580, 232), "lightgrey", 2)
    for place, label in enumerate(["Reply", "Repost", "Like", "Share"]):
        draw.rounded_rectangle((20 + 145 * place, 246, 140 + 145 * place, 284), 16, None, "grey", 2)
        write(image, (50 + 145 * place, 254), label, 18, "grey")
    return image


def dark_post(number):
    return post(number, (21, 32, 43), "white")


def letter(number):
    image = Image.new("RGB", (620, 800), (250, 248, 240))
    ImageDraw.Draw(image).rectangle((0, 0, 620, 130), (20, 50, 110))
    image.paste(photo("coins").resize((100, 100)), (20, 15))
    write(image, (140, 40), "MINISTRY OF WATERWAYS", 34, "white")
    for line in range(14):
        write(
            image,
            (40, 330 + 26 * line),
            f"{line + 1}. This notice is issued under the Rivers Act.",
            17,
        )
    for line, text in enumerate(MESSAGES[number]):
        write(image, (40, 200 + 28 * line), text, 17)
    return image


def quote_card(number):
    image = sky(1)
    ImageDraw.Draw(image).rectangle((14, 14, 585, 385), None, "white", 5)
    write(image, (40, 40), "THE DAILY QUOTE", 44, "white")
    for line, text in enumerate(MESSAGES[number]):
        write(image, (40, 160 + 40 * line), text, 26, "white")
    return write(image, (40, 320), "Share this with a friend today", 30, "yellow")


def chart(number):
    image = write(Image.new("RGB", (600, 400), "white"), (60, 15), "Monthly rainfall, in mm", 28)
    draw = ImageDraw.Draw(image)
    for step in range(6):
        draw.line((60, 350 - 55 * step, 580, 350 - 55 * step), "grey")
        write(image, (15, 340 - 55 * step), str(20 * step), 18)
    for month in range(12):
        height = 60 + 47 * month % 190 + 50 * number * (month in (4, 9))
        draw.rectangle((70 + 42 * month, 350 - height, 98 + 42 * month, 350), (30, 110, 190))
        write(image, (74 + 42 * month, 358), str(month + 1), 18)
    return image


def sky(number):
    column = np.linspace(*SKIES[number], 400)[:, None]
    grain = np.random.default_rng(number).normal(0, 1.5, (400, 600, 1))
    return Image.fromarray((column + grain).clip(0, 255).astype(np.uint8))


def watermarked_sky(number):
    image = write(sky(number), (70, 150), "STOCK AGENCY", 64, "white")
    return write(image, (130, 230), "preview only - do not copy", 28, "white")


def tiled_sky(number):
    marks = Image.new("L", (900, 900))
    for row in range(12):
        write(marks, (-50 * (row % 3), 75 * row), "stock agency   " * 6, 34, 130)
    image = sky(number)
    image.paste("white", mask=marks.rotate(25).crop((150, 250, 750, 650)))
    return image


def lower_third(number):
    return with_banner(sky(number))


def framed_sky(number):
    image = photo("coins").resize((600, 400))
    image.paste(sky(number).resize((440, 260)), (80, 70))
    return image


def framed_notice(number):
    image = photo("coffee").resize((600, 400))
    image.paste("white", (70, 60, 530, 340))
    for line, text in enumerate(MESSAGES[number]):
        write(image, (90, 160 + 36 * line), text, 22)
    return image


def white_logo(number):
    image = Image.new("RGBA", (400, 240), (255, 255, 255, 0))
    shape = [ImageDraw.Draw(image).ellipse, ImageDraw.Draw(image).rectangle][number]
    shape((20, 70, 120, 170), "white")
    return write(image, (140, 85), ["NORTH", "Delta9"][number], 64, "white")


def reposted(image, scale=1.0, box=(0, 0, 1, 1), quality=70):
    """`box` is the part that is kept, in shares of the width and height."""
    image = image.crop(tuple(np.multiply(box, image.size * 2).round()))
    image = image.resize([round(scale * side) for side in image.size], Image.Resampling.LANCZOS)
    file = io.BytesIO()
    image.save(file, "JPEG", quality=quality)
    return Image.open(file).convert("RGB")
