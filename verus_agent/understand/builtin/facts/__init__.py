"""From a Turn to Claims, and from those to facts and conditions."""
