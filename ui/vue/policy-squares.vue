<!-- Apart from its card, so that a tick, which moves only the outline, does not redraw 384 squares. -->
<template>
  <svg class="map" viewBox="-46 -11 372 139" role="group" aria-label="The policy in each state">
    <text class="heading" x="80" y="-3">red light</text>
    <text class="heading" x="245" y="-3">green light</text>
    <text v-for="(name, block) in ['forward', 'left', 'right']" :key="name" class="side" :y="43.5 * block + 17">
      <tspan x="-5">waypoint</tspan><tspan x="-5" dy="9" class="strong">{{ name }}</tspan>
    </text>
    <g v-for="state in states" :key="state.number" :class="policy.status[state.number].split(' ')[0]" :data-state="state.number" @click="$emit('pick', state.number)">
      <title>{{ state.words }}</title>
      <rect :x="state.x" :y="state.y" width="9.4" height="9.4" rx="1.2"></rect>
      <text :x="state.x + 4.7" :y="state.y + 7.3">{{ glyph(state.number) }}</text>
    </g>
  </svg>
</template>

<script>
module.exports = {
  props: ["states", "policy"],
  methods: {
    glyph(number) {
      return this.policy.status[number] === "never visited" ? "" : { 1: "▪", 2: "↑", 4: "←", 8: "→" }[this.policy.chosen[number]] || "?";
    },
  },
};
</script>
