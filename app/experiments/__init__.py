"""A scenario in, a result out: races, maps, tuning and the labs."""
