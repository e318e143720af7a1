<!-- All 300 starts: a small map for each passenger and destination. -->
<template>
  <section class="card policy">
    <div class="card-head">
      <h2>Every start <small>click one</small></h2>
      <span data-test="taxi-starts">{{ learning.results.Starts }}</span>
    </div>
    <svg class="map" viewBox="0 -11 372 126" role="group" aria-label="How the policy does from each start">
      <text v-for="trip in trips" :key="trip.name" class="heading" :x="trip.x + 25" :y="trip.y - 3">{{ trip.name }}</text>
      <g v-for="(state, index) in world.starts" :key="state" :class="['unsafe', 'suboptimal', 'optimal'][learning.merit[index]]" :data-start="state" @click="$emit('pick', state)">
        <rect v-bind="corner(state)" width="9.4" height="9.4" rx="1.2"></rect>
        <text v-if="!learning.merit[index]" :x="corner(state).x + 4.7" :y="corner(state).y + 7.3">×</text>
      </g>
    </svg>
    <div class="legend">
      <span><i class="optimal"></i>optimal</span><span><i class="suboptimal"></i>longer</span><span><i class="unsafe"></i>never delivers</span>
    </div>
    <p>Mean return {{ learning.results["Mean return"] }}</p>
  </section>
</template>

<script>
const TRIPS = [0, 1, 2, 3]
  .flatMap((from) => [0, 1, 2, 3].filter((to) => to !== from).map((to) => ({ code: 4 * from + to, name: `${"RGYB"[from]} to ${"RGYB"[to]}` })))
  .map((trip, place) => ({ ...trip, x: 64.4 * (place % 6), y: 64 * Math.floor(place / 6) }));

module.exports = {
  props: ["world", "learning"],
  computed: { trips: () => TRIPS },
  methods: {
    corner(state) {
      const [cell, trip] = [Math.floor(state / 20), TRIPS.find(({ code }) => code === state % 20)];
      return { x: trip.x + 10 * (cell % 5), y: trip.y + 10 * Math.floor(cell / 5) };
    },
  },
};
</script>
