<template>
  <tab-frame name="taxi" :active="active" :dark="dark">
    <template #standing="{ status, send }">
      <button v-if="status.mode !== 'training'" class="small" @click="send('pick', { state: null })">Random starts</button>
    </template>

    <template #scene="{ world, frame, drawn, glide }">
      <div class="canvas-holder"><taxi-map v-bind="{ world, frame, drawn, glide }"></taxi-map></div>
      <div class="legend">
        <span><i class="key-person"></i>passenger</span>
        <span><i class="key-pennant"></i>destination</span>
        <span><i class="key-start"></i>start</span>
        <span><i class="key-loop"></i>loop</span>
        <span class="wraps">Each square has its best action and that action's value.</span>
      </div>
    </template>

    <template #now="{ drawn }">
      <p v-if="drawn.moment.warning" class="bad" data-test="loop">{{ drawn.moment.warning }}</p>
    </template>

    <template #map="{ fixed, learning, drawn, send }">
      <section class="card map-card">
        <div class="card-head">
          <h2>Every start <small>pick one</small></h2>
          <span data-test="starts">{{ learning.map.headline }}</span>
        </div>
        <square-map name="start" label="How the policy does from each start" :layout="fixed.map" :map="learning.map" :current="drawn.moment.start" @pick="send('pick', { state: $event })"></square-map>
      </section>
    </template>
  </tab-frame>
</template>

<script>
module.exports = { props: ["active", "dark", "offline"] };
</script>
