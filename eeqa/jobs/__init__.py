"""Run an extractor over a stream of documents: here, in worker processes or on a cluster, resumably.

Results travel as JSON lines, so that workers do the serialising and the journal can store them as they are.
"""
