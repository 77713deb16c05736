"""Which fonts hold a text's letters."""


def families_for(text: str, bold: bool = False) -> list[str]:
    return ["DejaVu Sans"]
