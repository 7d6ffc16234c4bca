"""The instructor's side: the course folder, its assignments and their manifests."""
