"""From a folder of music to a classification result that can be published."""
