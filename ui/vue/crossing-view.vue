<!-- One state, as the cab sees it: it drives up the picture. -->
<template>
  <svg class="crossing" viewBox="-110 -110 220 220" role="img" :aria-label="crossing.words">
    <rect class="verge" x="-110" y="-110" width="220" height="220" rx="10"></rect>
    <path class="road" d="M-40 -110h80v220h-80zM-110 -40h220v80h-220z"></path>
    <path class="paint" d="M0 -110v66M0 110v-66M-110 0h66M110 0h-66"></path>
    <g v-for="car in crossing.cars" :key="car.angle" :transform="`rotate(${car.angle})`" :class="car.angle ? 'other' : 'own'">
      <rect x="7" y="54" width="26" height="44" rx="7"></rect>
      <path class="way" :d="ways[car.intent]"></path>
      <path :d="heads[car.intent]"></path>
    </g>
    <path v-if="crossing.light === 'green'" class="go" d="M75 47l18 31h-36z"></path>
    <rect v-else class="halt" x="53" y="55" width="44" height="19"></rect>
    <text x="75" y="101">{{ crossing.light }}</text>
  </svg>
</template>

<script>
module.exports = {
  props: ["crossing"],
  data: () => ({
    ways: { forward: "M20 50V-28", left: "M20 50Q20 -20 -28 -20", right: "M20 50Q20 20 38 20" },
    heads: { forward: "M20 -44l10 18h-20z", left: "M-44 -20l18 10v-20z", right: "M54 20l-18 10v-20z" },
  }),
};
</script>
