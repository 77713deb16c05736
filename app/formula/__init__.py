"""The formula language: text to syntax, syntax to a graph, derivatives and printers."""
