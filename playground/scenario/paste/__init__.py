"""Reading pasted text: repairs, fragments and stand-ins."""
