<!-- The 384 states: a block for each waypoint and light; in it, rows by the oncoming car, columns by the left and right. -->
<template>
  <section class="card policy">
    <div class="card-head">
      <h2>Policy <small>click a state</small></h2>
      <button v-if="lessons.length" class="small" :aria-pressed="String(reading)" @click="reading = !reading">In words</button>
      <span data-test="audit"><strong>{{ policy.safe }}</strong> of 384 safe, <strong>{{ policy.optimal }}</strong> optimal</span>
    </div>
    <div class="map-holder">
      <policy-squares :states="states" :policy="policy" @pick="picked = $event"></policy-squares>
      <svg class="map overlay" viewBox="-46 -11 372 139" aria-hidden="true">
        <rect v-for="(number, role) in { current, picked }" v-if="number !== null" :key="role" :class="role" v-bind="outline(number)"></rect>
      </svg>
    </div>
    <div class="legend">
      <span v-for="status in ['optimal', 'suboptimal', 'unsafe', 'never visited']" :key="status"><i :class="status.split(' ')[0]"></i>{{ status }}</span>
      <span class="grow"></span>
      <span>■ wait &nbsp;? tie</span>
    </div>

    <section v-if="picked !== null" class="card mind popup" data-test="state">
      <crossing-view :state="states[picked]"></crossing-view>
      <div>
        <h2>{{ verdict }} <small>{{ policy.visits[picked].toLocaleString("en") }} visits</small></h2>
        <p class="senses">{{ states[picked].words }}</p>
        <value-bars :values="policy.q.slice(4 * picked, 4 * picked + 4)" :marked="policy.chosen[picked]"></value-bars>
        <p class="verdict">It would {{ say(policy.chosen[picked]) }}. It should {{ say(policy.best[picked]) }}.</p>
      </div>
      <button class="close" aria-label="Close this state" @click="picked = null">×</button>
    </section>
    <section v-else-if="reading && lessons.length" class="card popup" data-test="lessons">
      <h2>What it learned <small>the first rule that fits</small></h2>
      <ol><li v-for="(lesson, index) in lessons" :key="index">{{ lesson }}</li></ol>
    </section>
  </section>
</template>

<script>
module.exports = {
  props: ["states", "policy", "lessons", "current"],
  data: () => ({ picked: null, reading: true }),
  computed: {
    verdict() {
      const status = this.policy.status[this.picked];
      const risk = ["", "minor violation", "major violation", "minor accident", "major accident"][this.policy.outcome[this.picked]];
      return status[0].toUpperCase() + status.slice(1) + (status === "unsafe" ? `: ${risk}` : "");
    },
  },
  methods: {
    outline(number) {
      const { x, y } = this.states[number];
      return { x: x - 0.5, y: y - 0.5, width: 10.4, height: 10.4 };
    },
    say(bits) {
      return bits === 15 ? "do anything" : ["wait", "go forward", "turn left", "turn right"].filter((_, action) => (bits >> action) & 1).join(" or ");
    },
  },
};
</script>
