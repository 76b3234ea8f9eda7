"""Constrained clustering of items, which are samples or genes. Nothing here reads a file.

The entry points are `pipeline.ClusteringPipeline`, `assignment.assign_samples`,
`stability.run_stability_experiment` and `comparison.compare_methods`.
`methods.ClusteringMethod` explains how to add a method.
"""
