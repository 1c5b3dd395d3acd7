"""Reads pictures back as XML."""

from xml.etree import ElementTree


def elements(svg, tag):
    return list(ElementTree.fromstring(svg).iter(f"{{http://www.w3.org/2000/svg}}{tag}"))


def texts(svg, tag="text"):
    return [element.text for element in elements(svg, tag)]
