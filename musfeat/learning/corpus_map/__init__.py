"""What a corpus holds, found without labels: clusters, outliers and a picture."""
