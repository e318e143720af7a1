from smartcab.agents import Heading, TrafficLight


class QueueLight(TrafficLight):
    def should_switch(self) -> bool:
        held = sum(self.queue(heading) for heading in Heading if not self.is_green(heading))
        served = sum(self.queue(heading) for heading in Heading if self.is_green(heading))
        return super().should_switch() or held > served
