"""Hybrid search: BM25 and embeddings, fused by rank, then reranked. See docs/concepts/search.md."""
