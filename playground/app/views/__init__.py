"""The views of the page. Each is a `View` with a template of the same name; the tabs under the plot are in tabs/."""
