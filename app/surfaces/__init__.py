"""A surface made ready: its derivatives, its critical points, its defaults and its grid."""
