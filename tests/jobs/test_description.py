from functions.server.job_routes import JobEndpoints
from functions.server.openapi import description


def test_the_deployment_describes_each_job_route_and_a_local_server_none(config):
    routes = [route for route in JobEndpoints(None, config).routes if route.path.startswith("/jobs")]
    served = {(route.path, method.lower()) for route in routes for method in route.methods - {"HEAD"}}
    paths = description(with_jobs=True)["paths"]
    assert {(path, method) for path in paths.keys() - description()["paths"] for method in paths[path]} == served
