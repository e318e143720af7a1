<!-- One state, as the cab sees it: it drives up the picture. -->
<template>
  <svg class="crossing" viewBox="-110 -110 220 220" role="img" :aria-label="state.words">
    <rect class="verge" x="-110" y="-110" width="220" height="220" rx="10"></rect>
    <path class="road" d="M-40 -110h80v220h-80zM-110 -40h220v80h-220z"></path>
    <path class="paint" d="M0 -110v66M0 110v-66M-110 0h66M110 0h-66"></path>
    <g v-for="car in cars" :key="car.turn" :transform="`rotate(${car.turn})`" :class="car.turn ? 'other' : 'own'">
      <rect x="7" y="54" width="26" height="44" rx="7"></rect>
      <path class="way" :d="ways[car.intent]"></path>
      <path :d="heads[car.intent]"></path>
    </g>
    <path v-if="state.light" class="go" d="M75 50l17 29h-34z"></path>
    <rect v-else class="halt" x="55" y="58" width="40" height="17"></rect>
    <text x="75" y="101">{{ state.light ? "green" : "red" }}</text>
  </svg>
</template>

<script>
module.exports = {
  props: ["state"],
  data: () => ({
    ways: ["", "M20 50V-28", "M20 50Q20 -20 -28 -20", "M20 50Q20 20 38 20"],
    heads: ["", "M20 -44l10 18h-20z", "M-44 -20l18 10v-20z", "M54 20l-18 10v-20z"],
  }),
  computed: {
    cars() {
      const { oncoming, left, right, waypoint } = this.state;
      return [[180, oncoming], [90, left], [270, right], [0, waypoint]].map(([turn, intent]) => ({ turn, intent })).filter((car) => car.intent);
    },
  },
};
</script>
