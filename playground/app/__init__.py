"""The page: one store per visitor, and small views of it. Nothing else imports Panel or Bokeh.

The same page runs on a server and, under Pyodide, in the browser. Only `server.py` may assume the first.
"""
