"""The web page: one `Store` per visitor, and views that render it as HTML.

The same page runs on a server and, under Pyodide, in the browser. Only `server.py` may assume a server.
"""
