<!-- Apart from its outlines, so that a tick, which moves only those, does not redraw every square. -->
<template>
  <svg class="map" :view-box.camel="layout.box" role="presentation">
    <text v-for="(label, index) in layout.labels" :key="`label ${index}`" class="label" :class="label.style" :x="label.x" :y="label.y">{{ label.text }}</text>
    <g v-for="(square, index) in layout.squares" :id="`${name}-${square.id}`" :key="square.id" role="option" :class="map.kinds[index]" @click="$emit('pick', square.id)">
      <title>{{ square.words }}: {{ map.meanings[map.kinds[index]] }}</title>
      <rect :x="square.x" :y="square.y" width="9.4" height="9.4" rx="1.2"></rect>
      <text :x="square.x + 4.7" :y="square.y + 7.3">{{ map.glyphs[index] }}</text>
    </g>
  </svg>
</template>

<script>
module.exports = { props: ["name", "layout", "map"] };
</script>
