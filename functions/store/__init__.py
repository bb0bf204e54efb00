"""What is kept between requests (the cache) and between the steps of one request (payloads)."""
