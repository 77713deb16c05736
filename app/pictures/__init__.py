"""What a picture of a result holds, for the page and for every file. Nothing here draws."""
