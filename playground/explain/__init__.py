"""One result in words: the verdict, the attempts, the node tree and the Markdown report."""
