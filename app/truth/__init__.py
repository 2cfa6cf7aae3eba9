"""The truth beside the estimate: exact values, the error, planning and the Bellman equations."""
