"""The picture of Gymnasium's Taxi."""
