"""ops/demo, in the folder of a real deployment."""

from tests.support.waiting import free_port


def test_the_demo_serves_and_leaves_the_deployment_beside_it_alone(stack):
    def deployment():
        files = [path.read_bytes() for path in (stack.folder / ".env", *sorted((stack.folder / "secrets").iterdir()))]
        return files, stack.usage(), stack.fake()["requests"], [(c["Id"], c["Image"]) for c in stack.containers()]

    before = deployment()
    # Variables that the operator of the real deployment may have exported.
    env = {"DEMO_PORT": str(free_port()), "COMPOSE_PROJECT_NAME": stack.project, "APP_IMAGE": stack.image}
    try:
        done = stack.run("ops/demo", env=env)
        printed = done.stdout
        assert all(f"Step {number} of 3" in done.stderr for number in (1, 2, 3))
        (call,) = [line for line in printed.splitlines() if line.startswith("curl ")]
        assert "Retries and dead letters (MOCK FIXTURE)" in stack.run("sh", "-c", call).stdout
        assert ",demo,search,1," in stack.run("ops/demo", "ctl", "usage", "--csv", env=env).stdout
        stack.run("ops/demo", "ctl", "doctor", env=env)
    finally:
        stack.run("ops/demo", "down", env=env)
    assert not (stack.folder / ".state/demo").exists()
    assert deployment() == before
