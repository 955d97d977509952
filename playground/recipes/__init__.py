"""Recipes: retry setups that ask for a few values and write themselves into a manifest.

Each has a module whose `RECIPE` plans its changes. `drafting` makes them in the user's text.
"""

from collections.abc import Mapping

from playground.recipes import cluster_failures, more_memory, on_demand, pod_default, time_limit
from playground.recipes.recipe import Recipe

RECIPES: Mapping[str, Recipe] = {
    module.RECIPE.key: module.RECIPE for module in (cluster_failures, more_memory, on_demand, pod_default, time_limit)
}
