"""Many runs compared: races, maps, tuning, leagues and ensembles."""
