"""What results mean: the verdict, findings, what-if, worst case and expectations."""
