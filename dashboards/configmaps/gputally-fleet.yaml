apiVersion: v1
kind: ConfigMap
metadata:
  name: gputally-fleet-dashboard
  labels:
    app.kubernetes.io/name: gputally
    grafana_dashboard: '1'
data:
  gputally-fleet.json: |
    {
     "annotations": {
      "list": []
     },
     "description": "Where are all the GPUs?",
     "editable": false,
     "graphTooltip": 1,
     "links": [
      {
       "asDropdown": false,
       "icon": "dashboard",
       "includeVars": false,
       "keepTime": true,
       "tags": [],
       "targetBlank": false,
       "title": "Pool",
       "tooltip": "",
       "type": "link",
       "url": "/d/gputally-pool?${datasource:queryparam}&${cluster:queryparam}"
      },
      {
       "asDropdown": false,
       "icon": "dashboard",
       "includeVars": false,
       "keepTime": true,
       "tags": [],
       "targetBlank": false,
       "title": "Queues",
       "tooltip": "",
       "type": "link",
       "url": "/d/gputally-queues?${datasource:queryparam}&${cluster:queryparam}"
      },
      {
       "asDropdown": false,
       "icon": "dashboard",
       "includeVars": false,
       "keepTime": true,
       "tags": [],
       "targetBlank": false,
       "title": "Health",
       "tooltip": "",
       "type": "link",
       "url": "/d/gputally-health?${datasource:queryparam}&${cluster:queryparam}&${pool:queryparam}"
      },
      {
       "asDropdown": false,
       "icon": "dashboard",
       "includeVars": false,
       "keepTime": true,
       "tags": [],
       "targetBlank": false,
       "title": "Cost",
       "tooltip": "",
       "type": "link",
       "url": "/d/gputally-cost?${datasource:queryparam}&${cluster:queryparam}"
      },
      {
       "asDropdown": false,
       "icon": "dashboard",
       "includeVars": false,
       "keepTime": true,
       "tags": [],
       "targetBlank": false,
       "title": "gputally itself",
       "tooltip": "",
       "type": "link",
       "url": "/d/gputally-itself?${datasource:queryparam}&${cluster:queryparam}"
      }
     ],
     "panels": [
      {
       "collapsed": false,
       "gridPos": {
        "h": 1,
        "w": 24,
        "x": 0,
        "y": 0
       },
       "id": 1,
       "panels": [],
       "title": "Where are all the GPUs?",
       "type": "row"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Physical cards. The states sum to this.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "thresholds"
         },
         "custom": {},
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 3,
        "x": 0,
        "y": 1
       },
       "id": 2,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "auto"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})",
         "format": "time_series",
         "instant": true,
         "legendFormat": "GPUs",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "GPUs",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Allocated, and used within the idle window.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "thresholds"
         },
         "custom": {},
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "#009E73",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 3,
        "x": 3,
        "y": 1
       },
       "id": 3,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "auto"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "((sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"active\"})) unless on (cluster) ((sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"unmeasured\"}) > 0) unless on (cluster) (sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=~\"active|idle\"}) > 0)))",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Active",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Active",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Allocated, measured for the whole idle window, and not used in it.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "thresholds"
         },
         "custom": {},
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "#E69F00",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 3,
        "x": 6,
        "y": 1
       },
       "id": 4,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "auto"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "((sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"idle\"})) unless on (cluster) ((sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"unmeasured\"}) > 0) unless on (cluster) (sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=~\"active|idle\"}) > 0)))",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Idle",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Idle",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Allocated, and not known to be either active or idle.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "thresholds"
         },
         "custom": {},
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "#9AA0A6",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 3,
        "x": 9,
        "y": 1
       },
       "id": 5,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "auto"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"unmeasured\"})",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Unmeasured",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Unmeasured",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Lost, withheld, or in need of a reset or replacement.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "thresholds"
         },
         "custom": {},
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "#D5381E",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 3,
        "x": 12,
        "y": 1
       },
       "id": 6,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "auto"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"unhealthy\"})",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Unhealthy",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Unhealthy",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Unallocated, on a cordoned or not-ready node.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "thresholds"
         },
         "custom": {},
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "#5C6370",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 3,
        "x": 15,
        "y": 1
       },
       "id": 7,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "auto"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"unavailable\"})",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Unavailable",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Unavailable",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Unallocated where waiting work cannot fit, or outside every MIG instance.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "thresholds"
         },
         "custom": {},
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "#CC79A7",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 3,
        "x": 18,
        "y": 1
       },
       "id": 8,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "auto"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"stranded\"})",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Stranded",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Stranded",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Unallocated, and ready to be given out.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "thresholds"
         },
         "custom": {},
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "#56B4E9",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 3,
        "x": 21,
        "y": 1
       },
       "id": 9,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "auto"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"free\"})",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Free",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Free",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Every fraction of every card is in exactly one state.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "palette-classic"
         },
         "custom": {
          "axisLabel": "",
          "axisPlacement": "auto",
          "axisSoftMin": 0,
          "barAlignment": 0,
          "drawStyle": "line",
          "fillOpacity": 70,
          "gradientMode": "none",
          "hideFrom": {
           "legend": false,
           "tooltip": false,
           "viz": false
          },
          "lineInterpolation": "stepAfter",
          "lineWidth": 1,
          "pointSize": 5,
          "scaleDistribution": {
           "log": 2,
           "type": "linear"
          },
          "showPoints": "auto",
          "spanNulls": false,
          "stacking": {
           "group": "A",
           "mode": "normal"
          },
          "thresholdsStyle": {
           "mode": "off"
          }
         },
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": [
         {
          "matcher": {
           "id": "byFrameRefID",
           "options": "A"
          },
          "properties": [
           {
            "id": "color",
            "value": {
             "fixedColor": "#009E73",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byFrameRefID",
           "options": "B"
          },
          "properties": [
           {
            "id": "color",
            "value": {
             "fixedColor": "#E69F00",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byFrameRefID",
           "options": "C"
          },
          "properties": [
           {
            "id": "color",
            "value": {
             "fixedColor": "#9AA0A6",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byFrameRefID",
           "options": "D"
          },
          "properties": [
           {
            "id": "color",
            "value": {
             "fixedColor": "#D5381E",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byFrameRefID",
           "options": "E"
          },
          "properties": [
           {
            "id": "color",
            "value": {
             "fixedColor": "#5C6370",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byFrameRefID",
           "options": "F"
          },
          "properties": [
           {
            "id": "color",
            "value": {
             "fixedColor": "#CC79A7",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byFrameRefID",
           "options": "G"
          },
          "properties": [
           {
            "id": "color",
            "value": {
             "fixedColor": "#56B4E9",
             "mode": "fixed"
            }
           }
          ]
         }
        ]
       },
       "gridPos": {
        "h": 8,
        "w": 24,
        "x": 0,
        "y": 5
       },
       "id": 10,
       "links": [],
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "desc"
        }
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "((sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"active\"})) unless on (cluster) ((sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"unmeasured\"}) > 0) unless on (cluster) (sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=~\"active|idle\"}) > 0)))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "active",
         "range": true,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "((sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"idle\"})) unless on (cluster) ((sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"unmeasured\"}) > 0) unless on (cluster) (sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=~\"active|idle\"}) > 0)))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "idle",
         "range": true,
         "refId": "B"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"unmeasured\"})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "unmeasured",
         "range": true,
         "refId": "C"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"unhealthy\"})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "unhealthy",
         "range": true,
         "refId": "D"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"unavailable\"})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "unavailable",
         "range": true,
         "refId": "E"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"stranded\"})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "stranded",
         "range": true,
         "refId": "F"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"free\"})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "free",
         "range": true,
         "refId": "G"
        }
       ],
       "title": "The ledger",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "collapsed": false,
       "gridPos": {
        "h": 1,
        "w": 24,
        "x": 0,
        "y": 13
       },
       "id": 11,
       "panels": [],
       "title": "By pool",
       "type": "row"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Each pool's cards, by state.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "align": "auto",
          "filterable": true
         },
         "links": [],
         "mappings": [],
         "noValue": "-",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "string"
        },
        "overrides": [
         {
          "matcher": {
           "id": "byName",
           "options": "Value #A"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "GPUs"
           },
           {
            "id": "unit",
            "value": "none"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #B"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Active"
           },
           {
            "id": "unit",
            "value": "none"
           },
           {
            "id": "custom.cellOptions",
            "value": {
             "type": "color-text"
            }
           },
           {
            "id": "color",
            "value": {
             "fixedColor": "#009E73",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #C"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Idle"
           },
           {
            "id": "unit",
            "value": "none"
           },
           {
            "id": "custom.cellOptions",
            "value": {
             "type": "color-text"
            }
           },
           {
            "id": "color",
            "value": {
             "fixedColor": "#E69F00",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #D"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Unmeasured"
           },
           {
            "id": "unit",
            "value": "none"
           },
           {
            "id": "custom.cellOptions",
            "value": {
             "type": "color-text"
            }
           },
           {
            "id": "color",
            "value": {
             "fixedColor": "#9AA0A6",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #E"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Unhealthy"
           },
           {
            "id": "unit",
            "value": "none"
           },
           {
            "id": "custom.cellOptions",
            "value": {
             "type": "color-text"
            }
           },
           {
            "id": "color",
            "value": {
             "fixedColor": "#D5381E",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #F"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Unavailable"
           },
           {
            "id": "unit",
            "value": "none"
           },
           {
            "id": "custom.cellOptions",
            "value": {
             "type": "color-text"
            }
           },
           {
            "id": "color",
            "value": {
             "fixedColor": "#5C6370",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #G"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Stranded"
           },
           {
            "id": "unit",
            "value": "none"
           },
           {
            "id": "custom.cellOptions",
            "value": {
             "type": "color-text"
            }
           },
           {
            "id": "color",
            "value": {
             "fixedColor": "#CC79A7",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #H"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Free"
           },
           {
            "id": "unit",
            "value": "none"
           },
           {
            "id": "custom.cellOptions",
            "value": {
             "type": "color-text"
            }
           },
           {
            "id": "color",
            "value": {
             "fixedColor": "#56B4E9",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "pool"
          },
          "properties": [
           {
            "id": "links",
            "value": [
             {
              "title": "Pool",
              "url": "/d/gputally-pool?${datasource:queryparam}&${cluster:queryparam}&var-pool=${__data.fields.pool:percentencode}&${__url_time_range}"
             }
            ]
           }
          ]
         }
        ]
       },
       "gridPos": {
        "h": 8,
        "w": 24,
        "x": 0,
        "y": 14
       },
       "id": 12,
       "links": [],
       "options": {
        "showHeader": true,
        "sortBy": [
         {
          "desc": true,
          "displayName": "GPUs"
         }
        ]
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster, pool) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "((sum by (cluster, pool) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"active\"})) unless on (cluster, pool) ((sum by (cluster, pool) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"unmeasured\"}) > 0) unless on (cluster, pool) (sum by (cluster, pool) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=~\"active|idle\"}) > 0)))",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "B"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "((sum by (cluster, pool) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"idle\"})) unless on (cluster, pool) ((sum by (cluster, pool) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"unmeasured\"}) > 0) unless on (cluster, pool) (sum by (cluster, pool) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=~\"active|idle\"}) > 0)))",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "C"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster, pool) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"unmeasured\"})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "D"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster, pool) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"unhealthy\"})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "E"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster, pool) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"unavailable\"})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "F"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster, pool) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"stranded\"})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "G"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster, pool) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"free\"})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "H"
        }
       ],
       "title": "The ledger by pool",
       "transformations": [
        {
         "id": "merge",
         "options": {}
        },
        {
         "id": "filterFieldsByName",
         "options": {
          "include": {
           "names": [
            "pool",
            "Value #A",
            "Value #B",
            "Value #C",
            "Value #D",
            "Value #E",
            "Value #F",
            "Value #G",
            "Value #H"
           ]
          }
         }
        },
        {
         "id": "organize",
         "options": {
          "indexByName": {
           "Value #A": 1,
           "Value #B": 2,
           "Value #C": 3,
           "Value #D": 4,
           "Value #E": 5,
           "Value #F": 6,
           "Value #G": 7,
           "Value #H": 8,
           "pool": 0
          }
         }
        }
       ],
       "transparent": false,
       "type": "table"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "The 20 pools with the most over the range.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "palette-classic"
         },
         "custom": {
          "axisLabel": "",
          "axisPlacement": "auto",
          "axisSoftMin": 0,
          "barAlignment": 0,
          "drawStyle": "line",
          "fillOpacity": 0,
          "gradientMode": "none",
          "hideFrom": {
           "legend": false,
           "tooltip": false,
           "viz": false
          },
          "lineInterpolation": "linear",
          "lineWidth": 1,
          "pointSize": 5,
          "scaleDistribution": {
           "log": 2,
           "type": "linear"
          },
          "showPoints": "auto",
          "spanNulls": false,
          "stacking": {
           "group": "A",
           "mode": "none"
          },
          "thresholdsStyle": {
           "mode": "off"
          }
         },
         "links": [
          {
           "title": "Pool",
           "url": "/d/gputally-pool?${datasource:queryparam}&${cluster:queryparam}&var-pool=${__field.labels.pool:percentencode}&${__url_time_range}"
          }
         ],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 0,
        "y": 22
       },
       "id": 13,
       "links": [],
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "desc"
        }
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(((sum by (cluster, pool) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"active\"})) unless on (cluster, pool) ((sum by (cluster, pool) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"unmeasured\"}) > 0) unless on (cluster, pool) (sum by (cluster, pool) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=~\"active|idle\"}) > 0)))) and on (cluster, pool) (topk by (cluster) (20, avg_over_time((((sum by (cluster, pool) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"active\"})) unless on (cluster, pool) ((sum by (cluster, pool) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"unmeasured\"}) > 0) unless on (cluster, pool) (sum by (cluster, pool) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=~\"active|idle\"}) > 0))))[$__range:$__interval] @ end())))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "{{pool}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Active GPUs by pool",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "The 20 pools with the most over the range.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "palette-classic"
         },
         "custom": {
          "axisLabel": "",
          "axisPlacement": "auto",
          "axisSoftMin": 0,
          "barAlignment": 0,
          "drawStyle": "line",
          "fillOpacity": 0,
          "gradientMode": "none",
          "hideFrom": {
           "legend": false,
           "tooltip": false,
           "viz": false
          },
          "lineInterpolation": "linear",
          "lineWidth": 1,
          "pointSize": 5,
          "scaleDistribution": {
           "log": 2,
           "type": "linear"
          },
          "showPoints": "auto",
          "spanNulls": false,
          "stacking": {
           "group": "A",
           "mode": "none"
          },
          "thresholdsStyle": {
           "mode": "off"
          }
         },
         "links": [
          {
           "title": "Pool",
           "url": "/d/gputally-pool?${datasource:queryparam}&${cluster:queryparam}&var-pool=${__field.labels.pool:percentencode}&${__url_time_range}"
          }
         ],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 8,
        "y": 22
       },
       "id": 14,
       "links": [],
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "desc"
        }
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(((sum by (cluster, pool) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"idle\"})) unless on (cluster, pool) ((sum by (cluster, pool) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"unmeasured\"}) > 0) unless on (cluster, pool) (sum by (cluster, pool) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=~\"active|idle\"}) > 0)))) and on (cluster, pool) (topk by (cluster) (20, avg_over_time((((sum by (cluster, pool) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"idle\"})) unless on (cluster, pool) ((sum by (cluster, pool) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"unmeasured\"}) > 0) unless on (cluster, pool) (sum by (cluster, pool) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=~\"active|idle\"}) > 0))))[$__range:$__interval] @ end())))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "{{pool}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Idle GPUs by pool",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "The 20 pools with the most over the range.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "palette-classic"
         },
         "custom": {
          "axisLabel": "",
          "axisPlacement": "auto",
          "axisSoftMin": 0,
          "barAlignment": 0,
          "drawStyle": "line",
          "fillOpacity": 0,
          "gradientMode": "none",
          "hideFrom": {
           "legend": false,
           "tooltip": false,
           "viz": false
          },
          "lineInterpolation": "linear",
          "lineWidth": 1,
          "pointSize": 5,
          "scaleDistribution": {
           "log": 2,
           "type": "linear"
          },
          "showPoints": "auto",
          "spanNulls": false,
          "stacking": {
           "group": "A",
           "mode": "none"
          },
          "thresholdsStyle": {
           "mode": "off"
          }
         },
         "links": [
          {
           "title": "Pool",
           "url": "/d/gputally-pool?${datasource:queryparam}&${cluster:queryparam}&var-pool=${__field.labels.pool:percentencode}&${__url_time_range}"
          }
         ],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 16,
        "y": 22
       },
       "id": 15,
       "links": [],
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "desc"
        }
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(sum by (cluster, pool) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"free\"})) and on (cluster, pool) (topk by (cluster) (20, avg_over_time((sum by (cluster, pool) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"free\"}))[$__range:$__interval] @ end())))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "{{pool}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Free GPUs by pool",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "collapsed": false,
       "gridPos": {
        "h": 1,
        "w": 24,
        "x": 0,
        "y": 30
       },
       "id": 16,
       "panels": [],
       "title": "By model",
       "type": "row"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Each model's cards, by state.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "align": "auto",
          "filterable": true
         },
         "links": [],
         "mappings": [],
         "noValue": "-",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "string"
        },
        "overrides": [
         {
          "matcher": {
           "id": "byName",
           "options": "Value #A"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "GPUs"
           },
           {
            "id": "unit",
            "value": "none"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #B"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Active"
           },
           {
            "id": "unit",
            "value": "none"
           },
           {
            "id": "custom.cellOptions",
            "value": {
             "type": "color-text"
            }
           },
           {
            "id": "color",
            "value": {
             "fixedColor": "#009E73",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #C"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Idle"
           },
           {
            "id": "unit",
            "value": "none"
           },
           {
            "id": "custom.cellOptions",
            "value": {
             "type": "color-text"
            }
           },
           {
            "id": "color",
            "value": {
             "fixedColor": "#E69F00",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #D"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Unmeasured"
           },
           {
            "id": "unit",
            "value": "none"
           },
           {
            "id": "custom.cellOptions",
            "value": {
             "type": "color-text"
            }
           },
           {
            "id": "color",
            "value": {
             "fixedColor": "#9AA0A6",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #E"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Unhealthy"
           },
           {
            "id": "unit",
            "value": "none"
           },
           {
            "id": "custom.cellOptions",
            "value": {
             "type": "color-text"
            }
           },
           {
            "id": "color",
            "value": {
             "fixedColor": "#D5381E",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #F"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Unavailable"
           },
           {
            "id": "unit",
            "value": "none"
           },
           {
            "id": "custom.cellOptions",
            "value": {
             "type": "color-text"
            }
           },
           {
            "id": "color",
            "value": {
             "fixedColor": "#5C6370",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #G"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Stranded"
           },
           {
            "id": "unit",
            "value": "none"
           },
           {
            "id": "custom.cellOptions",
            "value": {
             "type": "color-text"
            }
           },
           {
            "id": "color",
            "value": {
             "fixedColor": "#CC79A7",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #H"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Free"
           },
           {
            "id": "unit",
            "value": "none"
           },
           {
            "id": "custom.cellOptions",
            "value": {
             "type": "color-text"
            }
           },
           {
            "id": "color",
            "value": {
             "fixedColor": "#56B4E9",
             "mode": "fixed"
            }
           }
          ]
         }
        ]
       },
       "gridPos": {
        "h": 8,
        "w": 24,
        "x": 0,
        "y": 31
       },
       "id": 17,
       "links": [],
       "options": {
        "showHeader": true,
        "sortBy": [
         {
          "desc": true,
          "displayName": "GPUs"
         }
        ]
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster, model) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "((sum by (cluster, model) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"active\"})) unless on (cluster, model) ((sum by (cluster, model) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"unmeasured\"}) > 0) unless on (cluster, model) (sum by (cluster, model) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=~\"active|idle\"}) > 0)))",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "B"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "((sum by (cluster, model) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"idle\"})) unless on (cluster, model) ((sum by (cluster, model) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"unmeasured\"}) > 0) unless on (cluster, model) (sum by (cluster, model) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=~\"active|idle\"}) > 0)))",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "C"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster, model) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"unmeasured\"})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "D"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster, model) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"unhealthy\"})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "E"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster, model) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"unavailable\"})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "F"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster, model) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"stranded\"})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "G"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster, model) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"free\"})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "H"
        }
       ],
       "title": "The ledger by model",
       "transformations": [
        {
         "id": "merge",
         "options": {}
        },
        {
         "id": "filterFieldsByName",
         "options": {
          "include": {
           "names": [
            "model",
            "Value #A",
            "Value #B",
            "Value #C",
            "Value #D",
            "Value #E",
            "Value #F",
            "Value #G",
            "Value #H"
           ]
          }
         }
        },
        {
         "id": "organize",
         "options": {
          "indexByName": {
           "Value #A": 1,
           "Value #B": 2,
           "Value #C": 3,
           "Value #D": 4,
           "Value #E": 5,
           "Value #F": 6,
           "Value #G": 7,
           "Value #H": 8,
           "model": 0
          }
         }
        }
       ],
       "transparent": false,
       "type": "table"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "The 20 models with the most over the range.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "palette-classic"
         },
         "custom": {
          "axisLabel": "",
          "axisPlacement": "auto",
          "axisSoftMin": 0,
          "barAlignment": 0,
          "drawStyle": "line",
          "fillOpacity": 0,
          "gradientMode": "none",
          "hideFrom": {
           "legend": false,
           "tooltip": false,
           "viz": false
          },
          "lineInterpolation": "linear",
          "lineWidth": 1,
          "pointSize": 5,
          "scaleDistribution": {
           "log": 2,
           "type": "linear"
          },
          "showPoints": "auto",
          "spanNulls": false,
          "stacking": {
           "group": "A",
           "mode": "none"
          },
          "thresholdsStyle": {
           "mode": "off"
          }
         },
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 0,
        "y": 39
       },
       "id": 18,
       "links": [],
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "desc"
        }
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(((sum by (cluster, model) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"active\"})) unless on (cluster, model) ((sum by (cluster, model) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"unmeasured\"}) > 0) unless on (cluster, model) (sum by (cluster, model) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=~\"active|idle\"}) > 0)))) and on (cluster, model) (topk by (cluster) (20, avg_over_time((((sum by (cluster, model) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"active\"})) unless on (cluster, model) ((sum by (cluster, model) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"unmeasured\"}) > 0) unless on (cluster, model) (sum by (cluster, model) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=~\"active|idle\"}) > 0))))[$__range:$__interval] @ end())))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "{{model}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Active GPUs by model",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "The 20 models with the most over the range.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "palette-classic"
         },
         "custom": {
          "axisLabel": "",
          "axisPlacement": "auto",
          "axisSoftMin": 0,
          "barAlignment": 0,
          "drawStyle": "line",
          "fillOpacity": 0,
          "gradientMode": "none",
          "hideFrom": {
           "legend": false,
           "tooltip": false,
           "viz": false
          },
          "lineInterpolation": "linear",
          "lineWidth": 1,
          "pointSize": 5,
          "scaleDistribution": {
           "log": 2,
           "type": "linear"
          },
          "showPoints": "auto",
          "spanNulls": false,
          "stacking": {
           "group": "A",
           "mode": "none"
          },
          "thresholdsStyle": {
           "mode": "off"
          }
         },
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 8,
        "y": 39
       },
       "id": 19,
       "links": [],
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "desc"
        }
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(((sum by (cluster, model) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"idle\"})) unless on (cluster, model) ((sum by (cluster, model) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"unmeasured\"}) > 0) unless on (cluster, model) (sum by (cluster, model) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=~\"active|idle\"}) > 0)))) and on (cluster, model) (topk by (cluster) (20, avg_over_time((((sum by (cluster, model) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"idle\"})) unless on (cluster, model) ((sum by (cluster, model) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"unmeasured\"}) > 0) unless on (cluster, model) (sum by (cluster, model) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=~\"active|idle\"}) > 0))))[$__range:$__interval] @ end())))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "{{model}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Idle GPUs by model",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "The 20 models with the most over the range.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "palette-classic"
         },
         "custom": {
          "axisLabel": "",
          "axisPlacement": "auto",
          "axisSoftMin": 0,
          "barAlignment": 0,
          "drawStyle": "line",
          "fillOpacity": 0,
          "gradientMode": "none",
          "hideFrom": {
           "legend": false,
           "tooltip": false,
           "viz": false
          },
          "lineInterpolation": "linear",
          "lineWidth": 1,
          "pointSize": 5,
          "scaleDistribution": {
           "log": 2,
           "type": "linear"
          },
          "showPoints": "auto",
          "spanNulls": false,
          "stacking": {
           "group": "A",
           "mode": "none"
          },
          "thresholdsStyle": {
           "mode": "off"
          }
         },
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 16,
        "y": 39
       },
       "id": 20,
       "links": [],
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "desc"
        }
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(sum by (cluster, model) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"free\"})) and on (cluster, model) (topk by (cluster) (20, avg_over_time((sum by (cluster, model) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"free\"}))[$__range:$__interval] @ end())))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "{{model}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Free GPUs by model",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "collapsed": false,
       "gridPos": {
        "h": 1,
        "w": 24,
        "x": 0,
        "y": 47
       },
       "id": 21,
       "panels": [],
       "title": "Use",
       "type": "row"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Measured compute use, in cards: two at 50% are one. With some unmeasured, a lower bound.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "thresholds"
         },
         "custom": {},
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 6,
        "x": 0,
        "y": 48
       },
       "id": 22,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "auto"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(sum by (cluster) (cluster:gputally_pool_busy_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`}) > 0 or (sum by (cluster) (cluster:gputally_pool_busy_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})) unless on (cluster) (cluster:gputally_pool_measured_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`} unless cluster:gputally_pool_busy_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`}))",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Busy",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Busy",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Drawn by the cards that report it.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "thresholds"
         },
         "custom": {},
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "watt"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 6,
        "x": 6,
        "y": 48
       },
       "id": 23,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "auto"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(sum by (cluster) (cluster:gputally_pool_power_watts:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`}) > 0 or (sum by (cluster) (cluster:gputally_pool_power_watts:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})) unless on (cluster) (cluster:gputally_pool_measured_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`} unless cluster:gputally_pool_power_watts:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`}))",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Power",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Power",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Their cards are counted, but their use and health are unknown.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "thresholds"
         },
         "custom": {},
         "links": [
          {
           "title": "gputally itself",
           "url": "/d/gputally-itself?${datasource:queryparam}&${cluster:queryparam}&${__url_time_range}"
          }
         ],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           },
           {
            "color": "#D5381E",
            "value": 1e-06
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 6,
        "x": 12,
        "y": 48
       },
       "id": 24,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "auto"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) ((1 - cluster:gputally_node_exporter_up:chosen{cluster=~`${cluster:regex}`}) and on (cluster, node) (cluster:gputally_node_info:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`}))",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Nodes not reporting",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Nodes not reporting",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Whether any exporter of the cluster plays a simulation.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "thresholds"
         },
         "custom": {},
         "links": [],
         "mappings": [
          {
           "options": {
            "0": {
             "color": "text",
             "text": "real"
            },
            "1": {
             "color": "#E69F00",
             "text": "simulated"
            }
           },
           "type": "value"
          }
         ],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 6,
        "x": 18,
        "y": 48
       },
       "id": 25,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "auto"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster) (cluster:gputally_simulated:max{cluster=~`${cluster:regex}`})",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Data",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Data",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Measured compute use, in cards: two at 50% are one. With some unmeasured, a lower bound.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "palette-classic"
         },
         "custom": {
          "axisLabel": "",
          "axisPlacement": "auto",
          "axisSoftMin": 0,
          "barAlignment": 0,
          "drawStyle": "line",
          "fillOpacity": 0,
          "gradientMode": "none",
          "hideFrom": {
           "legend": false,
           "tooltip": false,
           "viz": false
          },
          "lineInterpolation": "linear",
          "lineWidth": 1,
          "pointSize": 5,
          "scaleDistribution": {
           "log": 2,
           "type": "linear"
          },
          "showPoints": "auto",
          "spanNulls": false,
          "stacking": {
           "group": "A",
           "mode": "none"
          },
          "thresholdsStyle": {
           "mode": "off"
          }
         },
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": [
         {
          "matcher": {
           "id": "byFrameRefID",
           "options": "C"
          },
          "properties": [
           {
            "id": "custom.lineStyle",
            "value": {
             "dash": [
              10,
              10
             ],
             "fill": "dash"
            }
           },
           {
            "id": "custom.fillOpacity",
            "value": 0
           },
           {
            "id": "custom.stacking",
            "value": {
             "group": "A",
             "mode": "none"
            }
           }
          ]
         }
        ]
       },
       "gridPos": {
        "h": 8,
        "w": 12,
        "x": 0,
        "y": 52
       },
       "id": 26,
       "links": [],
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "desc"
        }
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(sum by (cluster) (cluster:gputally_pool_busy_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`}) > 0 or (sum by (cluster) (cluster:gputally_pool_busy_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})) unless on (cluster) (cluster:gputally_pool_measured_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`} unless cluster:gputally_pool_busy_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`}))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "busy",
         "range": true,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_pool_measured_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "measured",
         "range": true,
         "refId": "B"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "all cards",
         "range": true,
         "refId": "C"
        }
       ],
       "title": "Busy against measured",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "The 20 pools that drew the most over the range.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "palette-classic"
         },
         "custom": {
          "axisLabel": "",
          "axisPlacement": "auto",
          "axisSoftMin": 0,
          "barAlignment": 0,
          "drawStyle": "line",
          "fillOpacity": 0,
          "gradientMode": "none",
          "hideFrom": {
           "legend": false,
           "tooltip": false,
           "viz": false
          },
          "lineInterpolation": "linear",
          "lineWidth": 1,
          "pointSize": 5,
          "scaleDistribution": {
           "log": 2,
           "type": "linear"
          },
          "showPoints": "auto",
          "spanNulls": false,
          "stacking": {
           "group": "A",
           "mode": "none"
          },
          "thresholdsStyle": {
           "mode": "off"
          }
         },
         "links": [
          {
           "title": "Pool",
           "url": "/d/gputally-pool?${datasource:queryparam}&${cluster:queryparam}&var-pool=${__field.labels.pool:percentencode}&${__url_time_range}"
          }
         ],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "watt"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 12,
        "x": 12,
        "y": 52
       },
       "id": 27,
       "links": [],
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "desc"
        }
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "((sum by (cluster, pool) (cluster:gputally_pool_power_watts:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`}) > 0 or (sum by (cluster, pool) (cluster:gputally_pool_power_watts:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})) unless on (cluster, pool) (cluster:gputally_pool_measured_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`} unless cluster:gputally_pool_power_watts:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`}))) and on (cluster, pool) (topk by (cluster) (20, avg_over_time(((sum by (cluster, pool) (cluster:gputally_pool_power_watts:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`}) > 0 or (sum by (cluster, pool) (cluster:gputally_pool_power_watts:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})) unless on (cluster, pool) (cluster:gputally_pool_measured_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`} unless cluster:gputally_pool_power_watts:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})))[$__range:$__interval] @ end())))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "{{pool}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Power by pool",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "collapsed": false,
       "gridPos": {
        "h": 1,
        "w": 24,
        "x": 0,
        "y": 60
       },
       "id": 28,
       "panels": [],
       "title": "Who holds them, in every pool",
       "type": "row"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Cards held by each namespace's bound pods.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "align": "auto",
          "filterable": true
         },
         "links": [],
         "mappings": [],
         "noValue": "-",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "string"
        },
        "overrides": [
         {
          "matcher": {
           "id": "byName",
           "options": "Value #A"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Held"
           },
           {
            "id": "unit",
            "value": "none"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #B"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Busy"
           },
           {
            "id": "unit",
            "value": "none"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #C"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Active"
           },
           {
            "id": "unit",
            "value": "none"
           },
           {
            "id": "custom.cellOptions",
            "value": {
             "type": "color-text"
            }
           },
           {
            "id": "color",
            "value": {
             "fixedColor": "#009E73",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #D"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Idle"
           },
           {
            "id": "unit",
            "value": "none"
           },
           {
            "id": "custom.cellOptions",
            "value": {
             "type": "color-text"
            }
           },
           {
            "id": "color",
            "value": {
             "fixedColor": "#E69F00",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #E"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Unmeasured"
           },
           {
            "id": "unit",
            "value": "none"
           },
           {
            "id": "custom.cellOptions",
            "value": {
             "type": "color-text"
            }
           },
           {
            "id": "color",
            "value": {
             "fixedColor": "#9AA0A6",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #F"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Unhealthy"
           },
           {
            "id": "unit",
            "value": "none"
           },
           {
            "id": "custom.cellOptions",
            "value": {
             "type": "color-text"
            }
           },
           {
            "id": "color",
            "value": {
             "fixedColor": "#D5381E",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "namespace"
          },
          "properties": [
           {
            "id": "links",
            "value": [
             {
              "title": "Cost",
              "url": "/d/gputally-cost?${datasource:queryparam}&${cluster:queryparam}&var-namespace=${__data.fields.namespace:percentencode}&${__url_time_range}"
             }
            ]
           }
          ]
         }
        ]
       },
       "gridPos": {
        "h": 8,
        "w": 24,
        "x": 0,
        "y": 61
       },
       "id": 29,
       "links": [],
       "options": {
        "showHeader": true,
        "sortBy": [
         {
          "desc": true,
          "displayName": "Held"
         }
        ]
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster, namespace) (cluster:gputally_namespace_gpus:chosen{cluster=~`${cluster:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(sum by (cluster, namespace) (cluster:gputally_namespace_busy_gpus:chosen{cluster=~`${cluster:regex}`}) > 0 or (sum by (cluster, namespace) (cluster:gputally_namespace_busy_gpus:chosen{cluster=~`${cluster:regex}`})) unless on (cluster, namespace) (cluster:gputally_namespace_measured_gpus:chosen{cluster=~`${cluster:regex}`} unless cluster:gputally_namespace_busy_gpus:chosen{cluster=~`${cluster:regex}`}))",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "B"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "((sum by (cluster, namespace) (cluster:gputally_namespace_gpus:chosen{cluster=~`${cluster:regex}`, state=\"active\"})) unless on (cluster, namespace) ((sum by (cluster, namespace) (cluster:gputally_namespace_gpus:chosen{cluster=~`${cluster:regex}`, state=\"unmeasured\"}) > 0) unless on (cluster, namespace) (sum by (cluster, namespace) (cluster:gputally_namespace_gpus:chosen{cluster=~`${cluster:regex}`, state=~\"active|idle\"}) > 0)))",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "C"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "((sum by (cluster, namespace) (cluster:gputally_namespace_gpus:chosen{cluster=~`${cluster:regex}`, state=\"idle\"})) unless on (cluster, namespace) ((sum by (cluster, namespace) (cluster:gputally_namespace_gpus:chosen{cluster=~`${cluster:regex}`, state=\"unmeasured\"}) > 0) unless on (cluster, namespace) (sum by (cluster, namespace) (cluster:gputally_namespace_gpus:chosen{cluster=~`${cluster:regex}`, state=~\"active|idle\"}) > 0)))",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "D"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster, namespace) (cluster:gputally_namespace_gpus:chosen{cluster=~`${cluster:regex}`, state=\"unmeasured\"})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "E"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster, namespace) (cluster:gputally_namespace_gpus:chosen{cluster=~`${cluster:regex}`, state=\"unhealthy\"})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "F"
        }
       ],
       "title": "Namespaces",
       "transformations": [
        {
         "id": "merge",
         "options": {}
        },
        {
         "id": "filterFieldsByName",
         "options": {
          "include": {
           "names": [
            "namespace",
            "Value #A",
            "Value #B",
            "Value #C",
            "Value #D",
            "Value #E",
            "Value #F"
           ]
          }
         }
        },
        {
         "id": "organize",
         "options": {
          "indexByName": {
           "Value #A": 1,
           "Value #B": 2,
           "Value #C": 3,
           "Value #D": 4,
           "Value #E": 5,
           "Value #F": 6,
           "namespace": 0
          }
         }
        }
       ],
       "transparent": false,
       "type": "table"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "The 50 workloads that hold the most idle cards.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "align": "auto",
          "filterable": true
         },
         "links": [],
         "mappings": [],
         "noValue": "-",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "string"
        },
        "overrides": [
         {
          "matcher": {
           "id": "byName",
           "options": "Value #A"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Held"
           },
           {
            "id": "unit",
            "value": "none"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #B"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Busy"
           },
           {
            "id": "unit",
            "value": "none"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #C"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Measured"
           },
           {
            "id": "unit",
            "value": "none"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #D"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Idle"
           },
           {
            "id": "unit",
            "value": "none"
           },
           {
            "id": "custom.cellOptions",
            "value": {
             "type": "color-text"
            }
           },
           {
            "id": "color",
            "value": {
             "fixedColor": "#E69F00",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "workload"
          },
          "properties": [
           {
            "id": "links",
            "value": [
             {
              "title": "Workload and pod",
              "url": "/d/gputally-workload?${datasource:queryparam}&${cluster:queryparam}&var-namespace=${__data.fields.namespace:percentencode}&var-workload=${__data.fields.workload:percentencode}&var-workload_kind=${__data.fields.workload_kind:percentencode}&${__url_time_range}"
             }
            ]
           }
          ]
         }
        ]
       },
       "gridPos": {
        "h": 8,
        "w": 24,
        "x": 0,
        "y": 69
       },
       "id": 30,
       "links": [],
       "options": {
        "showHeader": true,
        "sortBy": [
         {
          "desc": true,
          "displayName": "Idle"
         }
        ]
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(sum by (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`})) and on (cluster, namespace, workload, workload_kind) (topk by (cluster) (50, ((sum by (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`, state=\"idle\"})) unless on (cluster, namespace, workload, workload_kind) ((sum by (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`, state=\"unmeasured\"}) > 0) unless on (cluster, namespace, workload, workload_kind) (sum by (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`, state=~\"active|idle\"}) > 0))) > 0))",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "((sum by (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_busy_gpus:chosen{cluster=~`${cluster:regex}`}) > 0 or (sum by (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_busy_gpus:chosen{cluster=~`${cluster:regex}`})) unless on (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_measured_gpus:chosen{cluster=~`${cluster:regex}`} unless cluster:gputally_workload_busy_gpus:chosen{cluster=~`${cluster:regex}`}))) and on (cluster, namespace, workload, workload_kind) (topk by (cluster) (50, ((sum by (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`, state=\"idle\"})) unless on (cluster, namespace, workload, workload_kind) ((sum by (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`, state=\"unmeasured\"}) > 0) unless on (cluster, namespace, workload, workload_kind) (sum by (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`, state=~\"active|idle\"}) > 0))) > 0))",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "B"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(sum by (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_measured_gpus:chosen{cluster=~`${cluster:regex}`})) and on (cluster, namespace, workload, workload_kind) (topk by (cluster) (50, ((sum by (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`, state=\"idle\"})) unless on (cluster, namespace, workload, workload_kind) ((sum by (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`, state=\"unmeasured\"}) > 0) unless on (cluster, namespace, workload, workload_kind) (sum by (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`, state=~\"active|idle\"}) > 0))) > 0))",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "C"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(((sum by (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`, state=\"idle\"})) unless on (cluster, namespace, workload, workload_kind) ((sum by (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`, state=\"unmeasured\"}) > 0) unless on (cluster, namespace, workload, workload_kind) (sum by (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`, state=~\"active|idle\"}) > 0)))) and on (cluster, namespace, workload, workload_kind) (topk by (cluster) (50, ((sum by (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`, state=\"idle\"})) unless on (cluster, namespace, workload, workload_kind) ((sum by (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`, state=\"unmeasured\"}) > 0) unless on (cluster, namespace, workload, workload_kind) (sum by (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`, state=~\"active|idle\"}) > 0))) > 0))",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "D"
        }
       ],
       "title": "Idle holders",
       "transformations": [
        {
         "id": "merge",
         "options": {}
        },
        {
         "id": "filterFieldsByName",
         "options": {
          "include": {
           "names": [
            "namespace",
            "workload",
            "workload_kind",
            "Value #A",
            "Value #B",
            "Value #C",
            "Value #D"
           ]
          }
         }
        },
        {
         "id": "organize",
         "options": {
          "indexByName": {
           "Value #A": 3,
           "Value #B": 4,
           "Value #C": 5,
           "Value #D": 6,
           "namespace": 0,
           "workload": 1,
           "workload_kind": 2
          }
         }
        }
       ],
       "transparent": false,
       "type": "table"
      }
     ],
     "refresh": "1m",
     "schemaVersion": 39,
     "tags": [
      "gputally"
     ],
     "templating": {
      "list": [
       {
        "hide": 0,
        "includeAll": false,
        "label": "Data source",
        "multi": false,
        "name": "datasource",
        "options": [],
        "query": "prometheus",
        "refresh": 1,
        "sort": 1,
        "type": "datasource"
       },
       {
        "datasource": {
         "type": "prometheus",
         "uid": "${datasource}"
        },
        "hide": 0,
        "includeAll": false,
        "label": "Cluster",
        "multi": false,
        "name": "cluster",
        "options": [],
        "query": "label_values(gputally_build_info, cluster)",
        "refresh": 2,
        "regex": "/^[^`]*$/",
        "sort": 3,
        "type": "query"
       },
       {
        "allValue": ".+",
        "current": {
         "text": "All",
         "value": "$__all"
        },
        "datasource": {
         "type": "prometheus",
         "uid": "${datasource}"
        },
        "hide": 0,
        "includeAll": true,
        "label": "Pool",
        "multi": true,
        "name": "pool",
        "options": [],
        "query": "label_values(cluster:gputally_pool_nodes:chosen{cluster=~`${cluster:regex}`}, pool)",
        "refresh": 2,
        "regex": "/^[^`]*$/",
        "sort": 3,
        "type": "query"
       }
      ]
     },
     "time": {
      "from": "now-6h",
      "to": "now"
     },
     "timezone": "browser",
     "title": "gputally / Fleet",
     "uid": "gputally-fleet",
     "version": 0
    }
