"""Static pictures. The widgets draw the same panels live."""
