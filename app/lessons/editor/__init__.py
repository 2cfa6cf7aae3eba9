"""Making a lesson by playing it: adding moments as pages, wording them, and arranging them."""
