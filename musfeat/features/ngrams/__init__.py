"""How often short runs of melodic, rhythmic, bass and chord symbols occur."""
