"""A webhook that accepts whatever it is sent."""

from tests.servers.loopback import LoopbackServer, Response


class WebhookServer(LoopbackServer):
    def __init__(self):
        super().__init__()
        self.received = []

    def respond(self, request):
        self.received.append(request.json)
        return Response(204)
